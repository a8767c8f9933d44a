/* Generated from the instruction description by `rvmod intrinsics`.
 *
 * On RV64 each function is one instruction, written as `.insn` so that a stock assembler takes
 * it. Define RVMOD_MNEMONICS to write mnemonics for rvmod's assembler instead, or RVMOD_PORTABLE
 * for the plain C that other targets get. */
/* clang-format off */
#ifndef RVMOD_INTRINSICS_H
#define RVMOD_INTRINSICS_H

#include <stdint.h>

#if defined(__riscv) && __riscv_xlen == 64 && !defined(RVMOD_PORTABLE)
#define RVMOD_NATIVE 1
#else
#define RVMOD_NATIVE 0
#include <rvmod/exact.h>
#endif

#ifdef RVMOD_MNEMONICS
#define RVMOD_ASM(mnemonic, insn) \
    ".option push\n\t.option arch, +xmodarith\n\t" mnemonic "\n\t.option pop"
#else
#define RVMOD_ASM(mnemonic, insn) insn
#endif

/* rd = (rs1 * rs2) % rs3 */
static inline uint64_t mulmod(uint64_t rs1, uint64_t rs2, uint64_t rs3)
{
#if RVMOD_NATIVE
    uint64_t rd;
    __asm__(RVMOD_ASM("mulmod %[rd], %[rs1], %[rs2], %[rs3]",
                      ".insn r4 0x0b, 0, 0, %[rd], %[rs1], %[rs2], %[rs3]")
            : [rd] "=r"(rd)
            : [rs1] "r"(rs1), [rs2] "r"(rs2), [rs3] "r"(rs3));
    return rd;
#else
    uint64_t operands[8] = {0};
    operands[1] = rs1;
    operands[2] = rs2;
    operands[3] = rs3;
    const rvmod_u128 step0 = operands[1];
    const rvmod_u128 step1 = operands[2];
    const rvmod_u128 step2 = step0 * step1;
    const rvmod_u128 step3 = operands[3];
    const rvmod_u128 step4 = rvmod_remainder(step2, (uint64_t)step3);
    operands[0] = (uint64_t)step4;
    return operands[0];
#endif
}

/* rd = (rs1 + rs2) % rs3 */
static inline uint64_t addmod(uint64_t rs1, uint64_t rs2, uint64_t rs3)
{
#if RVMOD_NATIVE
    uint64_t rd;
    __asm__(RVMOD_ASM("addmod %[rd], %[rs1], %[rs2], %[rs3]",
                      ".insn r4 0x0b, 1, 0, %[rd], %[rs1], %[rs2], %[rs3]")
            : [rd] "=r"(rd)
            : [rs1] "r"(rs1), [rs2] "r"(rs2), [rs3] "r"(rs3));
    return rd;
#else
    uint64_t operands[8] = {0};
    operands[1] = rs1;
    operands[2] = rs2;
    operands[3] = rs3;
    const rvmod_u128 step0 = operands[1];
    const rvmod_u128 step1 = operands[2];
    const rvmod_u128 step2 = step0 + step1;
    const rvmod_u128 step3 = operands[3];
    const rvmod_u128 step4 = rvmod_remainder(step2, (uint64_t)step3);
    operands[0] = (uint64_t)step4;
    return operands[0];
#endif
}

/* rd = (rs1 - rs2) % rs3 */
static inline uint64_t submod(uint64_t rs1, uint64_t rs2, uint64_t rs3)
{
#if RVMOD_NATIVE
    uint64_t rd;
    __asm__(RVMOD_ASM("submod %[rd], %[rs1], %[rs2], %[rs3]",
                      ".insn r4 0x0b, 2, 0, %[rd], %[rs1], %[rs2], %[rs3]")
            : [rd] "=r"(rd)
            : [rs1] "r"(rs1), [rs2] "r"(rs2), [rs3] "r"(rs3));
    return rd;
#else
    uint64_t operands[8] = {0};
    operands[1] = rs1;
    operands[2] = rs2;
    operands[3] = rs3;
    const rvmod_u128 step0 = operands[1];
    const rvmod_u128 step1 = operands[2];
    const rvmod_u128 step2 = step0 - step1;
    const rvmod_u128 step3 = operands[3];
    const rvmod_u128 step4 = rvmod_signed_remainder(step2, (uint64_t)step3);
    operands[0] = (uint64_t)step4;
    return operands[0];
#endif
}

#endif
