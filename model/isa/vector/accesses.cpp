// Vector loads and stores. As in gem5, consecutive elements move a register at a time, and
// strided or indexed ones an element at a time.
#include "isa/vector/parts.hpp"

namespace rvmod::rvv {

namespace {

enum class Pattern : uint8_t { Consecutive, Strided, Indexed, WholeRegisters, Mask };

struct Access : Fields {
    Access(const Hart &hart, const Instruction &instruction)
        : Fields(hart, instruction), written_bits(funct3 == 0 ? 8 : 1U << (funct3 - 1)),
          fields(field(instruction.word, 31, 29) + 1), data_bits(written_bits), count(length)
    {
        constexpr unsigned whole_registers = 8, mask = 11;
        const unsigned mode = field(instruction.word, 27, 26);
        if (mode % 2 == 1) {
            pattern = Pattern::Indexed;
            data_bits = bits;
        } else if (mode == 2) {
            pattern = Pattern::Strided;
        } else if (vs2 == whole_registers) {
            pattern = Pattern::WholeRegisters;
            count = fields * hart.vectors.vlen / data_bits;
        } else if (vs2 == mask) {
            pattern = Pattern::Mask;
            count = (length + 7) / 8;
        }
        const bool by_element = pattern == Pattern::Strided || pattern == Pattern::Indexed;
        per_part = by_element ? 1 : hart.vectors.vlen / data_bits;
    }

    bool is_legal(bool stores) const
    {
        if (pattern == Pattern::WholeRegisters)
            return !is_masked && (fields & (fields - 1)) == 0 && vd % fields == 0;
        if (pattern == Pattern::Mask)
            return type.is_valid() && !is_masked && written_bits == 8;
        return type.is_valid() && is_group(vd, type.eighths() * data_bits / bits) &&
               (pattern != Pattern::Consecutive || vs2 == 0) &&
               (pattern != Pattern::Indexed ||
                is_group(vs2, type.eighths() * written_bits / bits)) &&
               (stores || !is_masked || vd != 0);
    }

    uint64_t address_of(Hart &hart, size_t index) const
    {
        if (pattern == Pattern::Indexed)
            return hart.registers[vs1] + hart.vectors.element(vs2, index, written_bits);
        const Word stride = pattern == Pattern::Strided ? hart.registers[vs2] : data_bits / 8;
        return hart.registers[vs1] + index * stride;
    }

    Pattern pattern = Pattern::Consecutive;
    unsigned written_bits, fields; // as the instruction gives them
    unsigned data_bits, count, per_part = 1;
};

template <bool stores> void access(Hart &hart, const Instruction &self, Outcome &outcome)
{
    outcome.span = {};
    outcome.faulted = false;
    if (!starts_at_zero(hart, self))
        return;
    const Access at(hart, self);
    const size_t first = size_t{self.part} * at.per_part, size = at.data_bits / 8;
    const uint64_t address = at.address_of(hart, first);
    uint8_t *held = hart.vectors.bytes(at.vd) + first * size;
    if (!stores)
        hart.journal.save(held, self.access_bytes);
    const auto move = [&](size_t offset, size_t bytes) {
        return stores ? hart.store(address + offset, held + offset, bytes, outcome)
                      : hart.load(address + offset, held + offset, bytes, outcome);
    };
    if (!at.is_masked) {
        move(0, self.access_bytes);
        return;
    }
    // The whole span is timed, but only an active element can fault.
    const Span span =
        hart.probe(address, self.access_bytes, stores, outcome) ? outcome.span : Span{};
    for (size_t offset = 0; offset < self.access_bytes; offset += size)
        if (at.is_active(hart, first + offset / size) && !move(offset, size))
            return;
    outcome.span = span;
    outcome.faulted = false;
}

const char *unsupported_name(const Access &at, bool stores)
{
    constexpr unsigned first_fault = 16;
    if (at.fields > 1 && at.pattern != Pattern::WholeRegisters)
        return stores ? "vsseg (a segment store)" : "vlseg (a segment load)";
    const bool is_first_fault =
        !stores && at.pattern == Pattern::Consecutive && at.vs2 == first_fault;
    return is_first_fault ? "vleff (a fault-only-first load)" : nullptr;
}

} // namespace

[[gnu::cold]] void expand_access(Hart &hart, const Instruction &whole,
                                 std::vector<Instruction> &parts)
{
    const Access at(hart, whole);
    const bool stores = whole.writes_memory();
    if (const char *name = unsupported_name(at, stores))
        return leave_unsupported(whole, name, parts);
    if (!at.is_legal(stores))
        return;
    Parts made(whole, parts);
    made.whole.execute = stores ? access<true> : access<false>;
    made.whole.splits_at_lines = true;
    const unsigned vlen = hart.vectors.vlen, mask = at.is_masked ? Parts::v(0) : 0;
    for (unsigned first = 0; first < at.count; first += at.per_part) {
        const unsigned data = Parts::v(at.vd + first * at.data_bits / vlen);
        unsigned offsets = at.pattern == Pattern::Strided ? at.vs2 : 0;
        if (at.pattern == Pattern::Indexed)
            offsets = Parts::v(at.vs2 + first * at.written_bits / vlen);
        const bool reads_data = stores || at.pattern != Pattern::WholeRegisters;
        made.add(stores ? 0 : data, {at.vs1, offsets, reads_data ? data : 0, mask}).access_bytes =
            std::min(at.count - first, at.per_part) * at.data_bits / 8;
    }
    made.whole.execute = do_nothing;
    made.pad(hart);
}

} // namespace rvmod::rvv
