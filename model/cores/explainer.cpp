#include "cores/explainer.hpp"

#include <algorithm>

#include "json.hpp"

namespace rvmod {

namespace {

constexpr auto first_unit = static_cast<size_t>(Cause::FirstUnit);
constexpr std::array<const char *, first_unit> cause_names = {
    "front end", "width", "dependences", "caches", "mispredictions", "serialising"};

using json::write_list;

} // namespace

Explainer::Explainer(const Machine &machine, std::ostream *trace_stream, uint64_t trace_length)
    : units(machine.units), trace(trace_stream),
      trace_left(trace_stream != nullptr ? trace_length : 0), operations(machine.units.size() + 1)
{
    units.push_back({"memory", 1, 1, 1});
}

size_t Explainer::unit_of(const Instruction &instruction) const
{
    return instruction.is_memory() ? units.size() - 1 : instruction.unit;
}

size_t Explainer::back_end_cause(const Instruction &instruction, Wait wait, Cycle cycles) const
{
    Cause cause = Cause::Width;
    if (unit_of(instruction) == no_unit)
        cause = Cause::Serializing;
    else if (wait == Wait::CacheMiss)
        cause = Cause::Caches;
    else if (wait == Wait::Operands)
        cause = Cause::Dependences;
    else if (wait == Wait::Unit || cycles > 1)
        return first_unit + unit_of(instruction);
    return static_cast<size_t>(cause);
}

void Explainer::commit(const Fetched &fetched, Wait wait, Cycle issued, Cycle now, Cycle depth)
{
    const Instruction &instruction = *fetched.instruction;
    std::vector<uint64_t> &charged = charges[fetched.pc];
    charged.resize(first_unit + units.size() + 1);
    const Cycle earliest = std::clamp(fetched.decoded_at + depth, last_commit, now);
    charged[static_cast<size_t>(fetched.late_because)] += earliest - last_commit;
    charged[back_end_cause(instruction, wait, now - earliest)] += now - earliest;
    charged.back()++;
    last_commit = now;

    const size_t unit = unit_of(instruction);
    if (unit != no_unit)
        operations[unit]++;
    if (trace_left > 0) {
        trace_left--;
        *trace << fetched.pc << ' ' << instruction.word << ' ' << fetched.fetched_at << ' '
               << fetched.decoded_at << ' ' << issued << ' '
               << (unit == no_unit ? "-" : units[unit].name) << ' ' << now << '\n';
    }
}

void Explainer::write_json(std::ostream &out, Cycle end) const
{
    out << R"({"causes":)";
    write_list(out, cause_names, [&](const char *name) { out << '"' << name << '"'; });
    out << R"(,"units":)";
    write_list(out, units, [&](const UnitShape &unit) { out << '"' << unit.name << '"'; });
    out << R"(,"operations":)";
    write_list(out, operations, [&](uint64_t count) { out << count; });
    out << R"(,"exit_cycles":)" << end - last_commit << R"(,"charges":)";
    write_list(out, charges, [&](const auto &pair) {
        out << '[' << pair.first << ',';
        write_list(out, pair.second, [&](uint64_t count) { out << count; });
        out << ']';
    });
    out << '}';
}

} // namespace rvmod
