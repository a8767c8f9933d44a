#pragma once

#include <ostream>
#include <vector>

#include "isa/instruction.hpp"

namespace rvmod {

// The instructions that a description adds, from the library that rvmod compiles it into.
class Described {
  public:
    // None, if the settings name no library.
    Described(const Settings &settings, const Machine &machine);

    // False if the instruction's word is none of them.
    bool decode(Instruction &out);

    // A JSON list of the units of those that were ever decoded, wrong paths included.
    void write_decoded_units(std::ostream &out, const Machine &machine) const;

  private:
    const rvmod_instruction *entries = nullptr;
    std::vector<uint8_t> units; // of each entry
    std::array<bool, most_units> was_decoded{};
};

} // namespace rvmod
