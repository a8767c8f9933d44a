// A Spike extension that executes and disassembles the described instructions.
// If $RVMOD_SPIKE_COUNTS names a file, each instruction's counts are written there at exit.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <utility>

#include "extension.h"
#include "trap.h"

#include "rvmod/exact.h"
#include "rvmod/instruction_table.h"

namespace {

#include "rvmod/described.inc"

constexpr size_t instruction_count = std::size(described_instructions);
using Operands = std::array<uint64_t, RVMOD_OPERANDS>;

bool holds(uint32_t set, unsigned operand) { return ((set >> operand) & 1U) != 0; }

class Counts {
  public:
    Counts() = default;
    Counts(const Counts &) = delete;
    Counts &operator=(const Counts &) = delete;

    ~Counts()
    {
        const char *path = std::getenv("RVMOD_SPIKE_COUNTS");
        if (path == nullptr)
            return;
        std::ofstream file(path);
        for (size_t i = 0; i < instruction_count; i++)
            file << described_instructions[i].name << ' ' << executed[i] << ' ' << unreduced[i]
                 << '\n';
    }

    void note(size_t index, const Operands &values)
    {
        executed[index]++;
        const int modulus = modulus_operands[index];
        if (modulus < 0 || values[modulus] == 0)
            return;
        for (int operand = 0; operand < RVMOD_STATE0; operand++) {
            if (operand != modulus && values[operand] >= values[modulus]) {
                unreduced[index]++;
                return;
            }
        }
    }

  private:
    std::array<uint64_t, instruction_count> executed{}, unreduced{};
};

Counts counts;
std::map<const processor_t *, Operands> state_registers;

template <size_t index, bool logged> reg_t execute(processor_t *hart, insn_t instruction, reg_t pc)
{
    const rvmod_instruction &entry = described_instructions[index];
    const auto word = static_cast<uint32_t>(instruction.bits());
    state_t &state = *hart->get_state();
    Operands &kept = state_registers[hart];
    Operands values{};
    for (unsigned operand = 0; operand < RVMOD_OPERANDS; operand++)
        if (holds(entry.reads, operand))
            values[operand] = operand < RVMOD_STATE0
                                  ? state.XPR[rvmod_operand_register(word, operand)]
                                  : kept[operand];
    counts.note(index, values);
    entry.execute(values.data());
    for (unsigned operand = RVMOD_STATE0; operand < RVMOD_OPERANDS; operand++)
        if (holds(entry.writes, operand))
            kept[operand] = values[operand];
    if (holds(entry.writes, RVMOD_RD)) {
        const unsigned rd = rvmod_operand_register(word, RVMOD_RD);
        state.XPR.write(rd, values[RVMOD_RD]);
        if (logged)
            state.log_reg_write[rd << 4] = {values[RVMOD_RD], 0};
    }
    return pc + 4;
}

// The extension is for RV64I only.
reg_t refuse(processor_t * /*hart*/, insn_t instruction, reg_t /*pc*/)
{
    throw trap_illegal_instruction(instruction.bits());
}

template <size_t... index>
std::vector<insn_desc_t> descriptors(std::index_sequence<index...> /*all*/)
{
    return {insn_desc_t{described_instructions[index].match, described_instructions[index].mask,
                        refuse, execute<index, false>, refuse, refuse, refuse, execute<index, true>,
                        refuse, refuse}...};
}

struct RegisterField : arg_t {
    explicit RegisterField(unsigned position) : operand(position) {}

    std::string to_string(insn_t instruction) const override
    {
        return xpr_name[rvmod_operand_register(static_cast<uint32_t>(instruction.bits()), operand)];
    }

    unsigned operand;
};

std::vector<disasm_insn_t *> disassemblers()
{
    static const std::array<RegisterField, RVMOD_STATE0> fields = {
        RegisterField(RVMOD_RD), RegisterField(RVMOD_RS1), RegisterField(RVMOD_RS2),
        RegisterField(RVMOD_RS3)};
    std::vector<disasm_insn_t *> all;
    for (const rvmod_instruction &entry : described_instructions) {
        std::vector<const arg_t *> arguments;
        for (const RegisterField &field : fields)
            if (holds(entry.reads | entry.writes, field.operand))
                arguments.push_back(&field);
        all.push_back(new disasm_insn_t(entry.name, entry.match, entry.mask, arguments));
    }
    return all;
}

// These methods gained arguments in 2025. Each is here in both forms, so neither says `override`.
// NOLINTBEGIN(modernize-use-override,readability-convert-member-functions-to-static)
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
struct Xmodarith : extension_t {
    const char *name() { return "xmodarith"; }
    const char *name() const { return "xmodarith"; }
    std::vector<insn_desc_t> get_instructions()
    {
        return descriptors(std::make_index_sequence<instruction_count>());
    }
    std::vector<insn_desc_t> get_instructions(const processor_t & /*hart*/)
    {
        return get_instructions();
    }
    std::vector<disasm_insn_t *> get_disasms() { return disassemblers(); }
    std::vector<disasm_insn_t *> get_disasms(const processor_t * /*hart*/)
    {
        return disassemblers();
    }
};
// NOLINTEND(modernize-use-override,readability-convert-member-functions-to-static)

} // namespace

REGISTER_EXTENSION(xmodarith, []() { return new Xmodarith; })
