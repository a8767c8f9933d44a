/* The entry of a measured kernel, which only calls main. It shares one object with calls.c because
 * the recorded results were measured on exactly those bytes. start.c does all that C promises. */
#if defined(__riscv)
__asm__(".globl _start\n"
        "_start:\n"
        ".option push\n"
        ".option norelax\n"
        "    lla gp, __global_pointer$\n"
        ".option pop\n"
        "    call main\n"
        "    tail rvmod_exit\n");
#else
__asm__(".globl _start\n"
        "_start:\n"
        "    andq $-16, %rsp\n"
        "    call main\n"
        "    movl %eax, %edi\n"
        "    call rvmod_exit\n");
#endif

#include "calls.c" /* NOLINT(bugprone-suspicious-include) */
