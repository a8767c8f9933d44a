/* Entry, output and exit through Linux system calls, on RISC-V and x86-64.
 * With RVMOD_HOSTED the C library supplies the entry point. */
#include <rvmod/runtime.h>

#if defined(__riscv)

enum { CALL_WRITE = 64, CALL_EXIT = 93 };

#ifndef RVMOD_HOSTED
__asm__(".globl _start\n"
        "_start:\n"
        ".option push\n"
        ".option norelax\n"
        "    lla gp, __global_pointer$\n"
        ".option pop\n"
        "    call main\n"
        "    tail rvmod_exit\n");
#endif

static long system_call(long number, long first, long second, long third)
{
    register long a0 __asm__("a0") = first;
    register long a1 __asm__("a1") = second;
    register long a2 __asm__("a2") = third;
    register long a7 __asm__("a7") = number;
    /* gem5's Minor runs ecall while stores are still in its buffer. A fence holds back only
     * memory accesses, so it takes a load after the fence to drain them. */
    __asm__ volatile("fence\n\tld t0, 0(sp)\n\tecall"
                     : "+r"(a0)
                     : "r"(a1), "r"(a2), "r"(a7)
                     : "t0", "memory");
    return a0;
}

#else

enum { CALL_WRITE = 1, CALL_EXIT = 231 };

__asm__(".globl _start\n"
        "_start:\n"
        "    andq $-16, %rsp\n"
        "    call main\n"
        "    movl %eax, %edi\n"
        "    call rvmod_exit\n");

static long system_call(long number, long first, long second, long third)
{
    /* The fence and the load drain Minor's store buffer. */
    __asm__ volatile("mfence\n\tmovq (%%rsp), %%rcx\n\tsyscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}

#endif

void rvmod_write(const void *bytes, size_t count)
{
    for (const char *rest = bytes; count > 0;) {
        const long written = system_call(CALL_WRITE, 1, (long)rest, (long)count);
        if (written <= 0)
            rvmod_exit(1);
        rest += written;
        count -= (size_t)written;
    }
}

_Noreturn void rvmod_exit(int status)
{
    for (;;)
        system_call(CALL_EXIT, status, 0, 0);
}
