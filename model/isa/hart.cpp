#include "isa/hart.hpp"

#include <cstring>

#include "error.hpp"
#include "isa/compressed.hpp"

namespace rvmod {

namespace {

constexpr unsigned stack_pointer = 2, first_argument = 10, call_number = 17;

enum Csr : uint32_t { fflags = 1, frm = 2, fcsr = 3, cycle = 0xc00, time = 0xc01, instret = 0xc02 };

[[noreturn]] void refuse(const Instruction &instruction, uint64_t pc)
{
    const uint32_t opcode = field(instruction.word, 6, 0);
    const bool is_float = opcode == OP_FP || (opcode & 0x73) == 0x43;
    throw ProgramFault(
        (is_float ? "unsupported floating-point instruction " : "illegal instruction ") +
        hex(instruction.word) + " at " + hex(pc));
}

// Copies of a constant size compile to one move, which matters on every load and store.
void copy_small(void *to, const void *from, unsigned size)
{
    switch (size) {
    case 8: std::memcpy(to, from, 8); return;
    case 4: std::memcpy(to, from, 4); return;
    case 2: std::memcpy(to, from, 2); return;
    default: std::memcpy(to, from, 1);
    }
}

uint64_t sign_extend_bytes(uint64_t value, unsigned size)
{
    return static_cast<int64_t>(value << (64 - 8 * size)) >> (64 - 8 * size);
}

} // namespace

Hart::Hart(const std::vector<uint8_t> &elf, const Settings &settings,
           std::vector<AddedInstruction> added_instructions)
    : image(load_elf(elf, memory)), system(memory, image, settings),
      added(std::move(added_instructions)),
      code_places((image.code_end - image.code_begin + 1) / 2), decoded_at(code_places)
{
    registers[stack_pointer] = system.build_stack(image);
    unfetchable.op = Op::Unfetchable;
    unfetchable.size = 2;
}

const Instruction &Hart::decode_at(uint64_t pc)
{
    uint32_t word = 0;
    if (!memory.read(pc, &word, 2) || ((word & 3) == 3 && !memory.read(pc, &word, 4)))
        return unfetchable;
    decoded.push_back(decode(word, added));
    decoded_at[(pc - image.code_begin) / 2] = &decoded.back();
    return decoded.back();
}

void Hart::execute_added(const Instruction &instruction)
{
    const auto read = [&](unsigned operand) {
        return registers[rvmod_operand_register(instruction.word, operand)];
    };
    std::array<uint64_t, RVMOD_OPERANDS> operands{read(RVMOD_RD), read(RVMOD_RS1), read(RVMOD_RS2),
                                                  read(RVMOD_RS3)};
    uint64_t *const state = &registers[first_state_register];
    std::copy_n(state, RVMOD_STATE_REGISTERS, &operands[RVMOD_STATE0]);
    instruction.added->execute(operands.data());
    std::copy_n(&operands[RVMOD_STATE0], RVMOD_STATE_REGISTERS, state);
    registers[rvmod_operand_register(instruction.word, RVMOD_RD)] = operands[RVMOD_RD];
    registers[0] = 0;
}

void Hart::access_memory(const Instruction &instruction, Outcome &outcome)
{
    const uint64_t address = outcome.address;
    const unsigned size = instruction.access_bytes;
    const auto allows = [&](const AddressSpace::Page *page) {
        return page != nullptr && (page->writable || !instruction.writes_memory());
    };
    AddressSpace::Page *page = memory.find(address);
    const bool straddles = address % page_bytes + size > page_bytes;
    const bool must_align = instruction.kind == Kind::Atomic || instruction.op == Op::Lr;
    if (!allows(page) || (straddles && !allows(memory.find(address + size - 1))) ||
        (must_align && address % size != 0)) {
        outcome.faulted = true;
        return;
    }

    outcome.physical = page->physical(address);
    uint8_t *bytes = &page->bytes[address % page_bytes];
    uint64_t old = 0;
    if (straddles)
        memory.read(address, &old, size);
    else
        copy_small(&old, bytes, size);
    outcome.overwritten = old;

    uint64_t stored = registers[instruction.rs2];
    uint64_t &result = registers[instruction.rd];
    switch (instruction.op) {
    case Op::LoadUnsigned: result = old; return;
    case Op::LoadBoxed: result = old | ~uint64_t{UINT32_MAX}; return;
    case Op::Lr: reservation = address; [[fallthrough]];
    case Op::LoadSigned: result = sign_extend_bytes(old, size); return;
    case Op::Store: break;
    case Op::Sc:
        result = reservation == address ? 0 : 1;
        stored = reservation == address ? stored : old;
        reservation.reset();
        break;
    default:
        result = sign_extend_bytes(old, size);
        stored = arithmetic::combine(instruction.op, result, sign_extend_bytes(stored, size));
    }
    if (straddles)
        memory.write(address, &stored, size);
    else
        copy_small(bytes, &stored, size);
}

void Hart::access_csr(const Instruction &instruction, uint64_t pc, Cycle now)
{
    const uint32_t number = field(instruction.word, 31, 20);
    const bool writes = instruction.op == Op::CsrWrite || field(instruction.word, 19, 15) != 0;
    if ((number == cycle || number == time || number == instret) && !writes) {
        registers[instruction.rd] = number == instret ? retired : now;
        return;
    }
    if (number != fflags && number != frm && number != fcsr)
        refuse(instruction, pc);
    const unsigned shift = number == frm ? 5 : 0;
    const uint64_t mask = (number == frm ? 0 : 0x1f) | (number == fflags ? 0 : 0xe0);
    const uint64_t operand = (registers[instruction.rs1] + instruction.immediate) << shift & mask;
    registers[instruction.rd] = (float_control & mask) >> shift;
    if (instruction.op == Op::CsrWrite)
        float_control &= ~mask;
    float_control =
        instruction.op == Op::CsrClear ? float_control & ~operand : float_control | operand;
}

void Hart::execute_serializing(const Instruction &instruction, uint64_t pc, Cycle now)
{
    if (instruction.op == Op::Ecall) {
        uint64_t *arguments = &registers[first_argument];
        *arguments = system.call(registers[call_number], arguments, pc, now);
    } else if (instruction.op != Op::FenceI) {
        access_csr(instruction, pc, now);
    }
}

void Hart::handle_fault(const Instruction &instruction, uint64_t pc, uint64_t address)
{
    if (instruction.op == Op::Unfetchable)
        throw ProgramFault("bad address: no instruction at " + hex(pc));
    if (instruction.op == Op::Breakpoint)
        throw ProgramFault("breakpoint at " + hex(pc));
    if (!instruction.is_memory())
        refuse(instruction, pc);
    if (!memory.map_if_reserved(address) &&
        !memory.map_if_reserved(address + instruction.access_bytes - 1))
        throw ProgramFault("bad address " + hex(address) + " in the " +
                           (instruction.writes_memory() ? "store" : "load") + " at " + hex(pc));
}

} // namespace rvmod
