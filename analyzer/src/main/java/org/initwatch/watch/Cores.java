package org.initwatch.watch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.model.Run;
import org.initwatch.probe.Moment;
import org.initwatch.process.core.CoreProcess;
import org.initwatch.process.core.LibrarySearch;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.store.LogFolders;
import org.initwatch.store.queue.LogWriter;
import org.jspecify.annotations.Nullable;

/** Makes a run of each core file, with the events that a look at the live process would give. */
public final class Cores {
  private final ElfFiles files = new ElfFiles();
  private final LibrarySearch search;
  private final @Nullable Path log;
  private final Consumer<String> notices;

  /** With a {@code log} folder, each run is also stored there. */
  public Cores(@Nullable Path sysroot, @Nullable Path log, Consumer<String> notices) {
    if (sysroot != null && !Files.isDirectory(sysroot)) {
      throw new Failure("--sysroot takes a folder, and " + sysroot + " is none");
    }
    this.search = new LibrarySearch(sysroot == null ? null : sysroot.toAbsolutePath(), files::open);
    this.log = log;
    this.notices = notices;
  }

  /** A report's name is easily left out before {@code core.*}, which would cost the first core. */
  public static void refuseToOverwrite(Path report, String option) {
    if (CoreProcess.mayBeCore(report)) {
      throw new Failure(
          "--%s takes the name of a report, and %s seems to be a core".formatted(option, report));
    }
  }

  /** As with logs, one that cannot be read is a gap in the others. */
  public List<Run> readAll(List<Path> cores, Consumer<Path> onStart) {
    return Recording.ofEach(
        cores,
        run -> {},
        (file, recording) -> {
          onStart.accept(file);
          read(file, recording);
        });
  }

  private void read(Path file, Recording recording) {
    try (CoreProcess core = CoreProcess.open(file, search)) {
      int pid = core.pid();
      Moment.Reading reading = Moment.read(core, files);
      if (log != null) {
        recording.follow(null, LogWriter.ofOneFile(LogFolders.create(log, "core-" + pid)));
      }
      long written = Files.getLastModifiedTime(file).toMillis();
      recording.add(
          pid, new Event.RunStart(written, "", "", core.executable(), List.of(), List.of()));
      recording.add(pid, core.description());
      core.libraries().forEach(library -> recording.add(pid, library));
      reading.events().forEach(event -> recording.add(pid, event));
      core.gaps().forEach(gap -> recording.gap(Loss.PROBE, gap));
      reading.limits().forEach(limit -> recording.gap(Loss.PROBE, limit));
      core.notices().forEach(notices);
      recording.flush(true);
    } catch (IOException e) {
      throw new Failure("cannot read " + file, e);
    }
  }
}
