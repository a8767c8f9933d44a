#include "isa/decoder.hpp"

#include "isa/compressed.hpp"

namespace rvmod {

namespace {

// Which fields an encoding has, and which of its bits identify it.
enum class Form : uint8_t {
    Register,
    Immediate,
    Shift,
    ShiftWord,
    Unary,
    Upper,
    Load,
    Store,
    Atomic,
    LoadReserved,
    Branch,
    Jal,
    Jalr,
    Csr,
    Fence,
    Whole
};

struct Encoding {
    Form form;
    uint32_t match;
    Op op;
};

constexpr uint32_t code(Opcode opcode, uint32_t funct3 = 0, uint32_t funct7 = 0, uint32_t rs2 = 0)
{
    return funct7 << 25 | rs2 << 20 | funct3 << 12 | opcode;
}

uint32_t identifying_bits(Form form)
{
    switch (form) {
    case Form::Register:
    case Form::ShiftWord: return 0xfe00707f;
    case Form::Shift: return 0xfc00707f;
    case Form::Unary: return 0xfff0707f;
    case Form::Atomic: return 0xf800607f;
    case Form::LoadReserved: return 0xf9f0607f;
    case Form::Upper:
    case Form::Jal: return 0x7f;
    case Form::Csr: return 0x307f;
    case Form::Whole: return 0xffffffff;
    default: return 0x707f;
    }
}

// clang-format off
constexpr Form R = Form::Register, I = Form::Immediate, U = Form::Unary, A = Form::Atomic;
constexpr Encoding encodings[] = {
    {R, code(OP, 0), Op::Add}, {R, code(OP, 0, 0x20), Op::Sub}, {R, code(OP, 1), Op::Sll},
    {R, code(OP, 2), Op::Slt}, {R, code(OP, 3), Op::Sltu}, {R, code(OP, 4), Op::Xor},
    {R, code(OP, 5), Op::Srl}, {R, code(OP, 5, 0x20), Op::Sra}, {R, code(OP, 6), Op::Or},
    {R, code(OP, 7), Op::And}, {R, code(OP_32, 0), Op::Addw}, {R, code(OP_32, 0, 0x20), Op::Subw},
    {R, code(OP_32, 1), Op::Sllw}, {R, code(OP_32, 5), Op::Srlw},
    {R, code(OP_32, 5, 0x20), Op::Sraw},
    {I, code(OP_IMM, 0), Op::Add}, {I, code(OP_IMM, 2), Op::Slt}, {I, code(OP_IMM, 3), Op::Sltu},
    {I, code(OP_IMM, 4), Op::Xor}, {I, code(OP_IMM, 6), Op::Or}, {I, code(OP_IMM, 7), Op::And},
    {I, code(OP_IMM_32, 0), Op::Addw},
    {Form::Shift, code(OP_IMM, 1), Op::Sll}, {Form::Shift, code(OP_IMM, 5), Op::Srl},
    {Form::Shift, code(OP_IMM, 5, 0x20), Op::Sra}, {Form::ShiftWord, code(OP_IMM_32, 1), Op::Sllw},
    {Form::ShiftWord, code(OP_IMM_32, 5), Op::Srlw},
    {Form::ShiftWord, code(OP_IMM_32, 5, 0x20), Op::Sraw},
    {Form::Upper, LUI, Op::Add}, {Form::Upper, AUIPC, Op::Auipc},
    {Form::Branch, code(BRANCH, 0), Op::Beq}, {Form::Branch, code(BRANCH, 1), Op::Bne},
    {Form::Branch, code(BRANCH, 4), Op::Blt}, {Form::Branch, code(BRANCH, 5), Op::Bge},
    {Form::Branch, code(BRANCH, 6), Op::Bltu}, {Form::Branch, code(BRANCH, 7), Op::Bgeu},
    {Form::Jal, JAL, Op::Jal}, {Form::Jalr, JALR, Op::Jalr},
    {Form::Load, code(LOAD, 0), Op::LoadSigned}, {Form::Load, code(LOAD, 1), Op::LoadSigned},
    {Form::Load, code(LOAD, 2), Op::LoadSigned}, {Form::Load, code(LOAD, 3), Op::LoadUnsigned},
    {Form::Load, code(LOAD, 4), Op::LoadUnsigned}, {Form::Load, code(LOAD, 5), Op::LoadUnsigned},
    {Form::Load, code(LOAD, 6), Op::LoadUnsigned},
    {Form::Store, code(STORE, 0), Op::Store}, {Form::Store, code(STORE, 1), Op::Store},
    {Form::Store, code(STORE, 2), Op::Store}, {Form::Store, code(STORE, 3), Op::Store},
    {Form::Fence, code(MISC_MEM, 0), Op::Fence}, {Form::Fence, code(MISC_MEM, 1), Op::FenceI},
    {Form::Whole, code(SYSTEM), Op::Ecall}, {Form::Whole, code(SYSTEM, 0, 0, 1), Op::Breakpoint},
    // Zicsr
    {Form::Csr, code(SYSTEM, 1), Op::CsrWrite}, {Form::Csr, code(SYSTEM, 2), Op::CsrSet},
    {Form::Csr, code(SYSTEM, 3), Op::CsrClear},
    // M
    {R, code(OP, 0, 1), Op::Mul}, {R, code(OP, 1, 1), Op::Mulh}, {R, code(OP, 2, 1), Op::Mulhsu},
    {R, code(OP, 3, 1), Op::Mulhu}, {R, code(OP, 4, 1), Op::Div}, {R, code(OP, 5, 1), Op::Divu},
    {R, code(OP, 6, 1), Op::Rem}, {R, code(OP, 7, 1), Op::Remu}, {R, code(OP_32, 0, 1), Op::Mulw},
    {R, code(OP_32, 4, 1), Op::Divw}, {R, code(OP_32, 5, 1), Op::Divuw},
    {R, code(OP_32, 6, 1), Op::Remw}, {R, code(OP_32, 7, 1), Op::Remuw},
    // A
    {Form::LoadReserved, code(AMO, 2, 0x08), Op::Lr}, {A, code(AMO, 2, 0x0c), Op::Sc},
    {A, code(AMO, 2, 0x04), Op::Amoswap}, {A, code(AMO, 2, 0x00), Op::Amoadd},
    {A, code(AMO, 2, 0x10), Op::Amoxor}, {A, code(AMO, 2, 0x30), Op::Amoand},
    {A, code(AMO, 2, 0x20), Op::Amoor}, {A, code(AMO, 2, 0x40), Op::Amomin},
    {A, code(AMO, 2, 0x50), Op::Amomax}, {A, code(AMO, 2, 0x60), Op::Amominu},
    {A, code(AMO, 2, 0x70), Op::Amomaxu},
    // Zba
    {R, code(OP, 2, 0x10), Op::Sh1add}, {R, code(OP, 4, 0x10), Op::Sh2add},
    {R, code(OP, 6, 0x10), Op::Sh3add}, {R, code(OP_32, 0, 0x04), Op::Adduw},
    {R, code(OP_32, 2, 0x10), Op::Sh1adduw}, {R, code(OP_32, 4, 0x10), Op::Sh2adduw},
    {R, code(OP_32, 6, 0x10), Op::Sh3adduw}, {Form::Shift, code(OP_IMM_32, 1, 0x04), Op::Slliuw},
    // Zbb
    {R, code(OP, 7, 0x20), Op::Andn}, {R, code(OP, 6, 0x20), Op::Orn},
    {R, code(OP, 4, 0x20), Op::Xnor}, {R, code(OP, 4, 0x05), Op::Min},
    {R, code(OP, 5, 0x05), Op::Minu}, {R, code(OP, 6, 0x05), Op::Max},
    {R, code(OP, 7, 0x05), Op::Maxu}, {R, code(OP, 1, 0x30), Op::Rol},
    {R, code(OP, 5, 0x30), Op::Ror}, {R, code(OP_32, 1, 0x30), Op::Rolw},
    {R, code(OP_32, 5, 0x30), Op::Rorw}, {Form::Shift, code(OP_IMM, 5, 0x30), Op::Ror},
    {Form::ShiftWord, code(OP_IMM_32, 5, 0x30), Op::Rorw},
    {U, code(OP_IMM, 1, 0x30, 0), Op::Clz}, {U, code(OP_IMM, 1, 0x30, 1), Op::Ctz},
    {U, code(OP_IMM, 1, 0x30, 2), Op::Cpop}, {U, code(OP_IMM, 1, 0x30, 4), Op::Sextb},
    {U, code(OP_IMM, 1, 0x30, 5), Op::Sexth}, {U, code(OP_IMM_32, 1, 0x30, 0), Op::Clzw},
    {U, code(OP_IMM_32, 1, 0x30, 1), Op::Ctzw}, {U, code(OP_IMM_32, 1, 0x30, 2), Op::Cpopw},
    {U, code(OP_32, 4, 0x04, 0), Op::Zexth}, {U, code(OP_IMM, 5, 0x14, 7), Op::Orcb},
    {U, code(OP_IMM, 5, 0x35, 0x18), Op::Rev8},
    // What integer programs use of F and D, to save registers and to spill.
    {Form::Load, code(LOAD_FP, 2), Op::LoadBoxed}, {Form::Load, code(LOAD_FP, 3), Op::LoadUnsigned},
    {Form::Store, code(STORE_FP, 2), Op::Store}, {Form::Store, code(STORE_FP, 3), Op::Store},
    {U, code(OP_FP, 0, 0x71), Op::Add}, {U, code(OP_FP, 0, 0x79), Op::Add},
};
// clang-format on

int32_t branch_offset(uint32_t word)
{
    return sign_extend(field(word, 31, 31) << 12 | field(word, 7, 7) << 11 |
                           field(word, 30, 25) << 5 | field(word, 11, 8) << 1,
                       13);
}

int32_t jump_offset(uint32_t word)
{
    return sign_extend(field(word, 31, 31) << 20 | field(word, 19, 12) << 12 |
                           field(word, 20, 20) << 11 | field(word, 30, 21) << 1,
                       21);
}

void set_operands(Instruction &out, Kind kind, uint32_t rd, uint32_t rs1, uint32_t rs2,
                  int32_t immediate)
{
    out.kind = kind;
    out.rd = rd == 0 ? sink_register : rd;
    out.rs1 = rs1;
    out.rs2 = rs2;
    out.immediate = immediate;
    if (rd != 0)
        out.results[out.result_count++] = rd;
    for (const uint32_t source : {rs1, rs2})
        if (source != 0)
            out.sources[out.source_count++] = source;
}

void read_fields(Instruction &out, Form form, uint32_t word)
{
    const uint32_t opcode = field(word, 6, 0);
    const auto in_file = [](bool is_float, uint32_t number) {
        return is_float ? first_float_register + number : number;
    };
    const bool moves_to_float = opcode == OP_FP && field(word, 28, 28) != 0;
    const uint32_t rd = in_file(opcode == LOAD_FP || moves_to_float, field(word, 11, 7));
    const uint32_t rs1 = in_file(opcode == OP_FP && !moves_to_float, field(word, 19, 15));
    const uint32_t rs2 = in_file(opcode == STORE_FP, field(word, 24, 20));
    const int32_t immediate = sign_extend(field(word, 31, 20), 12);
    switch (form) {
    case Form::Register: return set_operands(out, Kind::Compute, rd, rs1, rs2, 0);
    case Form::Immediate: return set_operands(out, Kind::Compute, rd, rs1, 0, immediate);
    case Form::Shift:
    case Form::ShiftWord: return set_operands(out, Kind::Compute, rd, rs1, 0, immediate & 63);
    case Form::Unary: return set_operands(out, Kind::Compute, rd, rs1, 0, 0);
    case Form::Upper:
        return set_operands(out, Kind::Compute, rd, 0, 0, static_cast<int32_t>(word & ~0xfffU));
    case Form::Load: return set_operands(out, Kind::Load, rd, rs1, 0, immediate);
    case Form::LoadReserved: return set_operands(out, Kind::Load, rd, rs1, 0, 0);
    case Form::Store:
        return set_operands(out, Kind::Store, 0, rs1, rs2,
                            sign_extend(field(word, 31, 25) << 5 | field(word, 11, 7), 12));
    case Form::Atomic: return set_operands(out, Kind::Atomic, rd, rs1, rs2, 0);
    case Form::Branch: return set_operands(out, Kind::Branch, 0, rs1, rs2, branch_offset(word));
    case Form::Jal: return set_operands(out, Kind::Jump, rd, 0, 0, jump_offset(word));
    case Form::Jalr: return set_operands(out, Kind::IndirectJump, rd, rs1, 0, immediate);
    case Form::Csr: {
        const bool has_immediate = field(word, 14, 14) != 0;
        return set_operands(out, Kind::Serializing, rd, has_immediate ? 0 : rs1, 0,
                            has_immediate ? static_cast<int32_t>(rs1) : 0);
    }
    case Form::Fence: out.kind = out.op == Op::Fence ? Kind::Fence : Kind::Serializing; return;
    case Form::Whole: out.kind = out.op == Op::Ecall ? Kind::Serializing : Kind::Invalid; return;
    }
}

uint8_t stock_unit(const Instruction &instruction)
{
    if (instruction.op >= Op::Mul && instruction.op <= Op::Mulw)
        return mul_unit;
    if (instruction.op >= Op::Div && instruction.op <= Op::Remuw)
        return div_unit;
    return instruction.kind == Kind::Compute || instruction.is_control() ? alu_unit : no_unit;
}

void decode_stock(Instruction &out, uint32_t word)
{
    for (const Encoding &encoding : encodings) {
        if ((word & identifying_bits(encoding.form)) != encoding.match)
            continue;
        out.op = encoding.op;
        read_fields(out, encoding.form, word);
        out.unit = stock_unit(out);
        out.access_bytes = out.is_memory() ? 1U << field(word, 13, 12) : 0;
        const auto is_link = [](unsigned number) { return number == 1 || number == 5; };
        out.is_call = out.is_control() && is_link(out.rd);
        out.is_return = out.kind == Kind::IndirectJump && is_link(out.rs1) && out.rs1 != out.rd;
        return;
    }
}

void decode_added(Instruction &out, const AddedInstruction &added)
{
    out.op = Op::Added;
    out.kind = Kind::Compute;
    out.unit = added.unit;
    out.added = added.entry;
    for (unsigned operand = 0; operand < RVMOD_OPERANDS; operand++) {
        const unsigned number = rvmod_operand_register(out.word, operand);
        if (number != 0 && field(added.entry->reads, operand, operand) != 0)
            out.sources[out.source_count++] = number;
        if (number != 0 && field(added.entry->writes, operand, operand) != 0)
            out.results[out.result_count++] = number;
    }
}

} // namespace

Instruction decode(uint32_t word, const std::vector<AddedInstruction> &added)
{
    Instruction out;
    out.size = (word & 3) == 3 ? 4 : 2;
    out.word = out.size == 4 ? word : word & 0xffff;
    for (const AddedInstruction &candidate : added) {
        if ((word & candidate.entry->mask) == candidate.entry->match) {
            decode_added(out, candidate);
            return out;
        }
    }
    decode_stock(out, out.size == 4 ? word : expand_compressed(out.word));
    return out;
}

} // namespace rvmod
