package org.initwatch.process.arm;

import org.initwatch.process.CallTable;

/**
 * The kernel's generic numbers, which lack the older forms such as {@code open} and {@code poll}.
 */
final class CallNames {
  static final CallTable TABLE =
      new CallTable(
          """
          22 epoll_pwait 25 fcntl 29 ioctl 32 flock 34 mkdirat 48 faccessat 56 openat 57 close 59 pipe2
          63 read 64 write 65 readv 66 writev 67 pread 68 pwrite 71 sendfile 72 pselect 73 ppoll
          78 readlinkat 79 fstatat 82 fsync 83 fdatasync 95 waitid 98 futex 100 get_robust_list
          101 nanosleep 115 clock_nanosleep 117 ptrace 124 sched_yield 128 restart_syscall
          133 sigsuspend 137 sigtimedwait 172 getpid 173 getppid 178 gettid 192 semtimedop 193 semop
          194 shmget 198 socket 200 bind 202 accept 203 connect 206 sendto 207 recvfrom 211 sendmsg
          212 recvmsg 214 brk 215 munmap 216 mremap 220 clone 221 execve 222 mmap 226 mprotect 228 mlock
          233 madvise 235 mbind 242 accept4 260 wait4 281 execveat 291 statx 435 clone3 439 faccessat2
          441 epoll_pwait2
          """);

  private CallNames() {}
}
