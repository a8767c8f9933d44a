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

/* The simulator reads the name from memory, ahead of any store that the core has yet to make.
 * Unless the name is a literal, a fence and a load first wait for those. */
#define RVMOD_MARK(name, code)                                                                     \
    __extension__({                                                                                \
        const char *rvmod_name = (name);                                                           \
        if (!__builtin_constant_p(name))                                                           \
            __asm__ __volatile__("fence\n\tlb t0, 0(%0)" : : "r"(rvmod_name) : "t0", "memory");    \
        __asm__ __volatile__("slti x0, %0, %1" : : "r"(rvmod_name), "i"(code) : "memory");         \
    })

#define rvmod_begin(name) RVMOD_MARK(name, RVMOD_MARK_BEGIN)
#define rvmod_end(name) RVMOD_MARK(name, RVMOD_MARK_END)

#else

static __inline__ void rvmod_begin(const char *name) { (void)name; }
static __inline__ void rvmod_end(const char *name) { (void)name; }

#endif

#endif
