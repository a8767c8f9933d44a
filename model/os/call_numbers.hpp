#pragma once

#include <cstdint>

// RISC-V Linux's numbers. Those from 1024 are newlib's.
namespace rvmod::sys {

// clang-format off
enum Call : uint64_t {
    getcwd = 17, dup = 23, dup3 = 24, fcntl = 25, ioctl = 29, flock = 32, mkdirat = 34,
    unlinkat = 35, renameat = 38, ftruncate = 46, faccessat = 48, chdir = 49, fchmod = 52,
    fchmodat = 53, openat = 56, close = 57, getdents = 61, lseek = 62, read = 63, write = 64,
    readv = 65, writev = 66, pread = 67, pwrite = 68, readlinkat = 78, fstatat = 79, fstat = 80,
    fsync = 82, fdatasync = 83, exit = 93, exit_group = 94, set_tid_address = 96, futex = 98,
    set_robust_list = 99, nanosleep = 101, clock_gettime = 113, clock_getres = 114,
    clock_nanosleep = 115, sched_setaffinity = 122, sched_getaffinity = 123, sched_yield = 124,
    kill = 129, tkill = 130, tgkill = 131, sigaltstack = 132, sigaction = 134, sigprocmask = 135,
    setpriority = 140, times = 153, uname = 160, getrlimit = 163, setrlimit = 164, getrusage = 165,
    umask = 166, prctl = 167, getcpu = 168, gettimeofday = 169, getpid = 172, getppid = 173,
    getuid = 174, geteuid = 175, getgid = 176, getegid = 177, gettid = 178, sysinfo = 179,
    brk = 214, munmap = 215, mremap = 216, clone = 220, execve = 221, mmap = 222, fadvise = 223,
    mprotect = 226, msync = 227, mlock = 228, munlock = 229, mlockall = 230, munlockall = 231,
    madvise = 233, perf_event_open = 241, riscv_hwprobe = 258, riscv_flush_icache = 259,
    prlimit = 261, renameat2 = 276, getrandom = 278, membarrier = 283, statx = 291, rseq = 293,
    clone3 = 435, faccessat2 = 439,
    open = 1024, unlink = 1026, mkdir = 1030, access = 1033, stat = 1038, lstat = 1039, time = 1062
};
// clang-format on

} // namespace rvmod::sys
