// Address generation.
#include "isa/table.hpp"

namespace rvmod::zba {

using namespace forms;

template <typename Index, unsigned shift> Meaning scaled()
{
    return binary([](Index index, Word base) { return base + (Word{index} << shift); });
}

// clang-format off
const Extension rows({
    {"sh1add", R, code(OP, 2, 0x10), scaled<uint64_t, 1>()},
    {"sh2add", R, code(OP, 4, 0x10), scaled<uint64_t, 2>()},
    {"sh3add", R, code(OP, 6, 0x10), scaled<uint64_t, 3>()},
    {"add.uw", R, code(OP_32, 0, 0x04), scaled<uint32_t, 0>()},
    {"sh1add.uw", R, code(OP_32, 2, 0x10), scaled<uint32_t, 1>()},
    {"sh2add.uw", R, code(OP_32, 4, 0x10), scaled<uint32_t, 2>()},
    {"sh3add.uw", R, code(OP_32, 6, 0x10), scaled<uint32_t, 3>()},
    {"slli.uw", Shift, code(OP_IMM_32, 1, 0x04), binary([](uint32_t a, Word b) { return Word{a} << b; })},
});
// clang-format on

} // namespace rvmod::zba
