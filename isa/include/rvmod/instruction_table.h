/* What a simulator needs in order to decode and execute added instructions.
 * rvmod compiles an instruction description into a library that exports one table, and the
 * simulators load it at run time, so a new instruction does not need a new simulator. */
#ifndef RVMOD_INSTRUCTION_TABLE_H
#define RVMOD_INSTRUCTION_TABLE_H

#include <stdint.h>

#define RVMOD_TABLE_SYMBOL "rvmod_instructions"

enum { RVMOD_TABLE_VERSION = 1, RVMOD_STATE_REGISTERS = 4 };

/* Positions in an operand array, and bit numbers in `reads` and `writes`. */
enum {
    RVMOD_RD,
    RVMOD_RS1,
    RVMOD_RS2,
    RVMOD_RS3,
    RVMOD_STATE0,
    RVMOD_OPERANDS = RVMOD_STATE0 + RVMOD_STATE_REGISTERS
};

typedef struct {
    const char *name;
    uint32_t match, mask; /* a word is this instruction when (word & mask) == match */
    uint32_t reads, writes;
    void (*execute)(uint64_t operands[RVMOD_OPERANDS]);
} rvmod_instruction;

typedef struct {
    uint32_t version;
    uint32_t count;
    const rvmod_instruction *instructions;
} rvmod_instruction_table;

/* The register that an operand names. State registers follow x31. */
static inline unsigned rvmod_operand_register(uint32_t word, unsigned operand)
{
    static const unsigned char field_shift[RVMOD_STATE0] = {7, 15, 20, 27};
    if (operand < RVMOD_STATE0)
        return (word >> field_shift[operand]) & 31U;
    return 32U + operand - RVMOD_STATE0;
}

#endif
