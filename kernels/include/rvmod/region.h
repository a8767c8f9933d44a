/* Marks the parts of a program to be counted by themselves:
 *
 *     rvmod_begin("ntt");  ...  rvmod_end("ntt");
 *
 * Regions may nest and repeat, and each must end before the one around it does. The simulator
 * keeps the counts, so the program's output is its own. A mark waits for everything before it, as
 * reading a counter does. It is a hint that real RISC-V cores skip, and nothing on other targets.
 *
 * In assembly, `rvmod_begin a0` and `rvmod_end a0` take a register that points to the name. */
#ifndef RVMOD_REGION_H
#define RVMOD_REGION_H

#include <rvmod/region_marks.h>

#if defined(__ASSEMBLER__)

/* clang-format off */
.macro rvmod_begin name
#if defined(__riscv)
    slti x0, \name, RVMOD_MARK_BEGIN
#endif
.endm

.macro rvmod_end name
#if defined(__riscv)
    slti x0, \name, RVMOD_MARK_END
#endif
.endm
/* clang-format on */

#elif defined(__riscv)

/* The simulator reads the name from memory, past any store that the core has yet to make. A fence
 * and a load wait for those. */
static __inline__ __attribute__((always_inline)) void rvmod_settle_name(const char *name)
{
    if (!__builtin_constant_p(name[0]))
        __asm__ __volatile__("fence\n\tlb t0, 0(%0)" : : "r"(name) : "t0", "memory");
}

static __inline__ __attribute__((always_inline)) void rvmod_begin(const char *name)
{
    rvmod_settle_name(name);
    __asm__ __volatile__("slti x0, %0, %1" : : "r"(name), "i"(RVMOD_MARK_BEGIN) : "memory");
}

static __inline__ __attribute__((always_inline)) void rvmod_end(const char *name)
{
    rvmod_settle_name(name);
    __asm__ __volatile__("slti x0, %0, %1" : : "r"(name), "i"(RVMOD_MARK_END) : "memory");
}

#else

static __inline__ void rvmod_begin(const char *name) { (void)name; }
static __inline__ void rvmod_end(const char *name) { (void)name; }

#endif

#endif
