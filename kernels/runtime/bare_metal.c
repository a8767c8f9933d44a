/* Entry, output, exit and traps with no operating system, through Spike's host interface. */
#include <rvmod/runtime.h>

enum { CALL_WRITE = 64, STANDARD_OUTPUT = 1 };

volatile uint64_t tohost __attribute__((section(".htif"), aligned(64)));
volatile uint64_t fromhost __attribute__((section(".htif"), aligned(64)));

/* The timer, at 0x2004000 on Spike, ends a program that never would. rvmod defines the limit when
 * it links. Each trap gets a fresh stack, since the program's may be the cause. */
__asm__(".section .text.start, \"ax\"\n"
        ".globl _start\n"
        "_start:\n"
        ".option push\n"
        ".option norelax\n"
        "    lla gp, __global_pointer$\n"
        ".option pop\n"
        "    lla sp, rvmod_stack_top\n"
        "    lla t0, 1f\n"
        "    csrw mtvec, t0\n"
        "    ld t0, 2f\n"
        "    li t1, 0x2004000\n"
        "    sd t0, 0(t1)\n"
        "    li t0, 0x80\n" /* the timer's interrupt */
        "    csrs mie, t0\n"
        "    li t0, 0x2008\n" /* interrupts and the floating-point unit on */
        "    csrs mstatus, t0\n"
        "    call main\n"
        "    tail rvmod_exit\n"
        ".p2align 2\n"
        "1:  lla sp, rvmod_stack_top\n"
        "    csrr a0, mcause\n"
        "    csrr a1, mepc\n"
        "    csrr a2, mtval\n"
        "    tail rvmod_trap\n"
        ".p2align 3\n"
        "2:  .dword rvmod_timer_limit\n"
        ".text\n");

void rvmod_write(const void *bytes, size_t count)
{
    static volatile uint64_t request[8];
    request[0] = CALL_WRITE;
    request[1] = STANDARD_OUTPUT;
    request[2] = (uint64_t)bytes;
    request[3] = count;
    __asm__ volatile("fence" : : : "memory");
    tohost = (uint64_t)request;
    while (fromhost == 0) {
    }
    fromhost = 0;
}

/* Spike's own exit status cannot tell a program's from a failure of its own, so the ending follows
 * the output as a record: a mark, then the cause or status, the address and a value. */
static _Noreturn void end(uint64_t is_trap, uint64_t cause, uint64_t address, uint64_t value)
{
    const uint64_t record[] = {0x646f6d7672000a00 /* "\0\n\0rvmod" */,
                               is_trap,
                               cause,
                               address,
                               value,
                               rvmod_instructions()};
    rvmod_write(record, sizeof record);
    for (;;)
        tohost = 1;
}

_Noreturn void rvmod_exit(int status) { end(0, (uint64_t)status & 0xff, 0, 0); }

_Noreturn void rvmod_trap(uint64_t cause, uint64_t address, uint64_t value)
{
    end(1, cause, address, value);
}
