#pragma once

#include <cstdint>

namespace rvmod {

// As in gem5, the program counter carries the state that decoding depends on, so that predicting
// one predicts the other. That "mode" is a small number in bits that no code's address uses.
// An address that does use them, such as a wild jump's, has bit 0 set instead, and mode 0.
using Pc = uint64_t;

constexpr unsigned mode_shift = 47, mode_count = 1 << 15;
constexpr uint64_t mode_bits = uint64_t{mode_count - 1} << mode_shift;

constexpr uint64_t address_of(Pc pc) { return (pc & 1) != 0 ? pc - 1 : pc & ~mode_bits; }
constexpr unsigned mode_of(Pc pc) { return (pc & 1) != 0 ? 0 : (pc & mode_bits) >> mode_shift; }

constexpr Pc pc_at(uint64_t address, unsigned mode)
{
    return (address & mode_bits) != 0 ? address | 1 : address | uint64_t{mode} << mode_shift;
}

} // namespace rvmod
