#pragma once

#include <array>
#include <ostream>
#include <unordered_map>
#include <vector>

#include "isa/instruction.hpp"

namespace rvmod {

// Where a cycle went. The machine's units follow these, and then the memory ports.
enum class Cause : uint8_t {
    FrontEnd,
    Width,
    Dependences,
    Caches,
    Mispredictions,
    Serializing,
    FirstUnit
};

// What last held an instruction up once it had been decoded.
enum class Wait : uint8_t { None, Operands, Unit, CacheMiss };

// An instruction on its way through the front end.
struct Fetched {
    const Instruction *instruction;
    uint64_t pc;
    uint64_t predicted_pc;
    Cycle fetched_at, decoded_at;
    bool predicted_taken;
    Cause late_because; // what the fetch had just been through
};

// Charges the cycles between two commits to the later instruction, so that the charges add up to
// the run. Its memory grows with the code, not with the length of the run.
class Explainer {
  public:
    // `trace` may be null; else it gets a line for each of the first `trace_length` instructions.
    Explainer(const Machine &machine, std::ostream *trace, uint64_t trace_length);

    // `depth` is the least time from decode to commit on this core.
    void commit(const Fetched &fetched, Wait wait, Cycle issued, Cycle now, Cycle depth);
    void write_json(std::ostream &out, Cycle end) const;

  private:
    size_t unit_of(const Instruction &instruction) const;
    size_t back_end_cause(const Instruction &instruction, Wait wait, Cycle cycles) const;

    std::vector<UnitShape> units;
    std::ostream *trace;
    uint64_t trace_left;
    std::unordered_map<uint64_t, std::vector<uint64_t>> charges; // by pc: each cause, then a count
    std::vector<uint64_t> operations;
    Cycle last_commit = 0;
};

} // namespace rvmod
