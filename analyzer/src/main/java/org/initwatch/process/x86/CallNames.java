package org.initwatch.process.x86;

import org.initwatch.process.CallTable;

/** The names of the system calls that reports have use for. */
final class CallNames {
  static final CallTable TABLE =
      new CallTable(
          """
      0 read 1 write 2 open 4 stat 6 lstat 7 poll 9 mmap 16 ioctl 17 pread 18 pwrite 19 readv
      20 writev 21 access 22 pipe 23 select 24 sched_yield 25 mremap 29 shmget 34 pause 35 nanosleep
      40 sendfile 41 socket 42 connect 43 accept 44 sendto 45 recvfrom 46 sendmsg 47 recvmsg 49 bind
      56 clone 57 fork 58 vfork 59 execve 61 wait4 65 semop 72 fcntl 73 flock 74 fsync 75 fdatasync
      83 mkdir 85 creat 89 readlink 101 ptrace 128 sigtimedwait 130 sigsuspend 149 mlock 202 futex
      220 semtimedop 230 clock_nanosleep 232 epoll_wait 247 waitid 257 openat 258 mkdirat
      262 fstatat 269 faccessat 270 pselect 271 ppoll 281 epoll_pwait 288 accept4 293 pipe2
      322 execveat 332 statx 435 clone3 439 faccessat2 441 epoll_pwait2
      11 munmap 12 brk 10 mprotect 3 close 219 restart_syscall 28 madvise 39 getpid 110 getppid
      186 gettid 237 mbind 274 get_robust_list
      """);

  private CallNames() {}
}
