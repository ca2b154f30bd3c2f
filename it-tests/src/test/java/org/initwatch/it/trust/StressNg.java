package org.initwatch.it.trust;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.initwatch.it.Product;

/** stress-ng, a stressor to a unit, checking its own results. */
final class StressNg implements Source {
  // Only those that keep to their own processes and folder, with limits that keep them small.
  private static final String STRESSORS =
      """
      alarm
      atomic
      bad-altstack
      context
      copy-file --copy-file-bytes 128m
      dekker
      dup
      dynlib
      eventfd
      exit-group
      fault
      fcntl
      fifo
      flock
      fork
      fp-error
      futex
      getrandom
      hdd --hdd-bytes 32m
      itimer
      lease
      locka
      lockf
      lockofd
      longjmp
      malloc --malloc-pthreads 4 --malloc-max 1024
      membarrier
      memfd --memfd-bytes 16m
      mmap --mmap-bytes 16m
      mprotect
      mremap --mremap-bytes 16m
      mutex
      nanosleep --nanosleep-threads 8
      peterson
      pipe
      poll
      pthread --pthread-max 64
      ptrace
      pty --pty-max 16
      qsort
      rseq
      sem
      sendfile
      session
      sigabrt
      sigchld
      sigfd
      sigfpe
      sigio
      signal
      signest
      sigpending
      sigpipe
      sigq
      sigrt
      sigsegv
      sigsuspend
      sigtrap
      sleep --sleep-max 32
      splice
      stackmmap
      switch
      tee
      timer
      timerfd
      usersyscall
      vdso
      vfork
      vm --vm-bytes 32m
      vm-rw --vm-rw-bytes 16m
      vm-segv
      wait
      yield
      zero
      zombie --zombie-max 64
      """;
  private static final List<String> SAMPLE = List.of("pthread", "sem", "itimer", "dynlib");

  @Override
  public String name() {
    return "stress-ng";
  }

  @Override
  public List<Unit> units(Path folder) {
    return STRESSORS.lines().map(line -> stressor(List.of(line.split(" ", -1)))).toList();
  }

  @Override
  public List<Unit> sample(Path folder) {
    return units(folder).stream().filter(unit -> SAMPLE.contains(unit.name())).toList();
  }

  @Override
  public int unitsPerCore() {
    return 2;
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(1);
  }

  private static Unit stressor(List<String> words) {
    String name = words.get(0);
    List<String> command =
        List.of("stress-ng", "--" + name, "1", "--timeout", "3", "--verify", "--temp-path", ".");
    return Unit.program(name, Product.join(command, words.subList(1, words.size())))
        .ignoring("\\[\\d+\\]|(?<=run completed) in .*");
  }
}
