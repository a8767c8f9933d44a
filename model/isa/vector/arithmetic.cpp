// Decodes the vector operations, and splits them into micro-operations as gem5 24.0 does.
#include "isa/vector/operations.hpp"

namespace rvmod::rvv {

namespace {

struct Unsupported {
    const char *name;
    unsigned funct6;
    std::string_view forms;
    int selector = -1;
};

// clang-format off
const std::vector<Unsupported> unsupported = {
    {"vsaddu", 0x20, "vxi"}, {"vsadd", 0x21, "vxi"}, {"vssubu", 0x22, "vx"}, {"vssub", 0x23, "vx"},
    {"vaaddu", 0x08, "VX"}, {"vaadd", 0x09, "VX"}, {"vasubu", 0x0a, "VX"}, {"vasub", 0x0b, "VX"},
    {"vsmul", 0x27, "vx"}, {"vssrl", 0x2a, "vxi"}, {"vssra", 0x2b, "vxi"}, {"vnclipu", 0x2e, "vxi"},
    {"vnclip", 0x2f, "vxi"}, {"vrgatherei16", 0x0e, "v"}, {"vcompress", 0x17, "V"},
    {"vmsbf.m", 0x14, "V", 1}, {"vmsof.m", 0x14, "V", 2}, {"vmsif.m", 0x14, "V", 3},
    {"viota.m", 0x14, "V", 16},
    {"vfadd", 0x00, "fF"}, {"vfredusum", 0x01, "f"}, {"vfsub", 0x02, "fF"}, {"vfredosum", 0x03, "f"},
    {"vfmin", 0x04, "fF"}, {"vfredmin", 0x05, "f"}, {"vfmax", 0x06, "fF"}, {"vfredmax", 0x07, "f"},
    {"vfsgnj", 0x08, "fF"}, {"vfsgnjn", 0x09, "fF"}, {"vfsgnjx", 0x0a, "fF"},
    {"vfslide1up", 0x0e, "F"}, {"vfslide1down", 0x0f, "F"}, {"vfmv.f.s", 0x10, "f"},
    {"vfmv.s.f", 0x10, "F"}, {"vfcvt, vfwcvt or vfncvt", 0x12, "f"}, {"vfsqrt", 0x13, "f", 0},
    {"vfrsqrt7", 0x13, "f", 4}, {"vfrec7", 0x13, "f", 5}, {"vfclass", 0x13, "f", 16},
    {"vfmerge or vfmv.v.f", 0x17, "F"}, {"vmfeq", 0x18, "fF"}, {"vmfle", 0x19, "fF"},
    {"vmflt", 0x1b, "fF"}, {"vmfne", 0x1c, "fF"}, {"vmfgt", 0x1d, "F"}, {"vmfge", 0x1f, "F"},
    {"vfdiv", 0x20, "fF"}, {"vfrdiv", 0x21, "F"}, {"vfmul", 0x24, "fF"}, {"vfrsub", 0x27, "F"},
    {"vfmadd", 0x28, "fF"}, {"vfnmadd", 0x29, "fF"}, {"vfmsub", 0x2a, "fF"}, {"vfnmsub", 0x2b, "fF"},
    {"vfmacc", 0x2c, "fF"}, {"vfnmacc", 0x2d, "fF"}, {"vfmsac", 0x2e, "fF"}, {"vfnmsac", 0x2f, "fF"},
    {"vfwadd", 0x30, "fF"}, {"vfwredusum", 0x31, "f"}, {"vfwsub", 0x32, "fF"},
    {"vfwredosum", 0x33, "f"}, {"vfwadd.w", 0x34, "fF"}, {"vfwsub.w", 0x36, "fF"},
    {"vfwmul", 0x38, "fF"}, {"vfwmacc", 0x3c, "fF"}, {"vfwnmacc", 0x3d, "fF"},
    {"vfwmsac", 0x3e, "fF"}, {"vfwnmsac", 0x3f, "fF"},
};
// clang-format on

template <typename Entry> const Entry *entry_for(const std::vector<Entry> &entries, uint32_t word)
{
    const char form = form_letters[field(word, 14, 12)];
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry &entry) {
        const auto takes = [&](char letter) {
            return entry.forms.find(letter) != std::string_view::npos;
        };
        return entry.funct6 == field(word, 31, 26) &&
               (takes(form) || (form == 'i' && takes('u'))) &&
               (entry.selector < 0 || unsigned(entry.selector) == field(word, 19, 15));
    });
    return found == entries.end() ? nullptr : &*found;
}

bool overlap(unsigned first, unsigned first_eighths, unsigned second, unsigned second_eighths)
{
    return first < second + registers_in(second_eighths) &&
           second < first + registers_in(first_eighths);
}

bool is_legal(const Arithmetic &at)
{
    const Shape shape = at.operation.shape;
    if (shape == Shape::WholeMove)
        return !at.is_masked && (at.vs1 & (at.vs1 + 1)) == 0 && is_group(at.vd, 8 * at.vs1 + 8) &&
               is_group(at.vs2, 8 * at.vs1 + 8);
    if (!at.type.is_valid() || at.result_bits > 64 || at.source_bits > 64 || at.source_bits < 8)
        return false;
    const unsigned group = at.type.eighths();
    const bool sources_fit = is_group(at.vs2, at.eighths_for(at.source_bits)) &&
                             (!at.has_vs1() || is_group(at.vs1, group));
    switch (shape) {
    case Shape::MaskLogic: return !at.is_masked;
    case Shape::FromScalar: return !at.is_masked && at.vs2 == 0;
    case Shape::ToScalar: return !at.is_masked || at.operation.meaning != nullptr;
    case Shape::Reducing:
    case Shape::WideReducing: return is_group(at.vs2, group);
    case Shape::Comparing:
    case Shape::CarryOut: return sources_fit;
    case Shape::SlideUp:
    case Shape::Gather:
        if (overlap(at.vd, group, at.vs2, group) || (at.has_vs1() && at.vd == at.vs1))
            return false;
        break;
    case Shape::WithCarry: // of these only the move has an unmasked form
        if (!at.is_masked && (field(at.operation.funct6, 2, 0) != 7 || at.vs2 != 0))
            return false;
        break;
    default: break;
    }
    return sources_fit && is_group(at.vd, at.eighths_for(at.result_bits)) &&
           !(at.is_masked && at.vd == 0);
}

class Splitter {
  public:
    Splitter(const Arithmetic &instruction, Parts &out)
        : at(instruction), parts(out), mask(at.is_masked ? Parts::v(0) : 0),
          group(registers_in(at.type.eighths())),
          used((at.length + at.per_register - 1) / at.per_register)
    {
    }

    void split()
    {
        switch (at.operation.shape) {
        case Shape::Comparing:
        case Shape::CarryOut: return into_mask();
        case Shape::Reducing:
        case Shape::WideReducing:
            for (unsigned i = 0; i < used; i++)
                parts.add(vd(0), {second(0), vs2(i), vd(0), mask});
            return;
        case Shape::SlideUp:
        case Shape::SlideDown:
        case Shape::Gather: return by_pairs_of_registers();
        case Shape::MaskLogic: parts.add(vd(0), {second(0), vs2(0), vd(0)}); return;
        case Shape::ToScalar: parts.add(at.vd, {vs2(0), mask}); return;
        case Shape::FromScalar: parts.add(vd(0), {second(0)}); return;
        case Shape::WholeMove:
            for (unsigned i = 0; i <= at.vs1; i++)
                parts.add(vd(i), {vs2(i)});
            return;
        default: return by_widest_register();
        }
    }

  private:
    unsigned vd(unsigned i) const { return Parts::v(at.vd + i); }
    unsigned vs2(unsigned i) const { return Parts::v(at.vs2 + i); }
    unsigned second(unsigned i) const
    {
        if (at.has_rs1())
            return at.vs1;
        return at.form == 'i' || at.operation.shape == Shape::Extending ? 0 : Parts::v(at.vs1 + i);
    }

    void by_widest_register()
    {
        const unsigned widest = std::max(at.result_bits, at.source_bits);
        const unsigned vlen = at.per_register * at.bits;
        for (unsigned i = 0; i * vlen < at.length * widest; i++) {
            const unsigned result = vd(i * at.result_bits / widest);
            parts.add(result, {second(i * at.bits / widest), vs2(i * at.source_bits / widest),
                               result, mask});
        }
    }

    // Each register's bits go to a spare register, and a last part joins them.
    void into_mask()
    {
        const unsigned count = std::min(group, at.length / at.per_register + 1);
        for (unsigned i = 0; i < count; i++)
            parts.add(Parts::v(vector_registers + i), {second(i), vs2(i), vd(0), mask});
        Instruction &join = parts.add(vd(0), {});
        for (unsigned i = 0; i < count; i++)
            join.add_source(Parts::v(vector_registers + i));
    }

    // A part for each source register that could reach each result register.
    void by_pairs_of_registers()
    {
        const Shape shape = at.operation.shape;
        for (unsigned to = 0; to < used; to++) {
            const unsigned end = shape == Shape::SlideUp ? to + 1 : group;
            for (unsigned from = shape == Shape::SlideDown ? to : 0; from < end; from++)
                parts.add(vd(to), {second(to), vs2(from), vd(to), mask});
        }
    }

    const Arithmetic &at;
    Parts &parts;
    unsigned mask, group, used;
};

} // namespace

[[gnu::cold]] void expand_arithmetic(Hart &hart, const Instruction &whole,
                                     std::vector<Instruction> &parts)
{
    const Operation *operation = entry_for(operations, whole.word);
    if (operation == nullptr) {
        if (const Unsupported *known = entry_for(unsupported, whole.word))
            leave_unsupported(whole, known->name, parts);
        return;
    }
    const Arithmetic at(hart, whole, *operation);
    if (!is_legal(at))
        return;
    Parts made(whole, parts);
    made.whole.name = operation->name;
    made.whole.unit = hart.machine.unit_named(operation->unit);
    made.whole.immediate = operation - operations.data();
    Splitter(at, made).split();
    made.finish(hart, execute_arithmetic);
}

} // namespace rvmod::rvv
