// Single bits.
#include "isa/table.hpp"

namespace rvmod::zbs {

using namespace forms;

const Meaning clear = binary([](Word a, Word b) { return a & ~(Word{1} << (b & 63)); });
const Meaning extract = binary([](Word a, Word b) { return a >> (b & 63) & 1; });
const Meaning invert = binary([](Word a, Word b) { return a ^ Word { 1 } << (b & 63); });
const Meaning set = binary([](Word a, Word b) { return a | Word{1} << (b & 63); });

// clang-format off
const Extension rows({
    {"bclr", R, code(OP, 1, 0x24), clear},
    {"bclri", Shift, code(OP_IMM, 1, 0x24), clear},
    {"bext", R, code(OP, 5, 0x24), extract},
    {"bexti", Shift, code(OP_IMM, 5, 0x24), extract},
    {"binv", R, code(OP, 1, 0x34), invert},
    {"binvi", Shift, code(OP_IMM, 1, 0x34), invert},
    {"bset", R, code(OP, 1, 0x14), set},
    {"bseti", Shift, code(OP_IMM, 1, 0x14), set},
});
// clang-format on

} // namespace rvmod::zbs
