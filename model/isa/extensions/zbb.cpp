// Basic bit manipulation.
#include "isa/table.hpp"

namespace rvmod::zbb {

using namespace forms;

Word fill_nonzero_bytes(Word value)
{
    Word result = 0;
    for (Word byte = 0xff; byte != 0; byte <<= 8)
        result |= (value & byte) != 0 ? byte : 0;
    return result;
}

const Meaning rotate = binary([](Word a, Word b) { return rotate_right(a, b); });
const Meaning rotate_word = binary([](uint32_t a, Word b) { return widen(rotate_right(a, b)); });

// clang-format off
const Extension rows({
    {"andn", R, code(OP, 7, 0x20), binary([](Word a, Word b) { return a & ~b; })},
    {"orn", R, code(OP, 6, 0x20), binary([](Word a, Word b) { return a | ~b; })},
    {"xnor", R, code(OP, 4, 0x20), binary([](Word a, Word b) { return ~(a ^ b); })},
    {"min", R, code(OP, 4, 0x05), binary([](int64_t a, int64_t b) { return a < b ? a : b; })},
    {"minu", R, code(OP, 5, 0x05), binary([](Word a, Word b) { return a < b ? a : b; })},
    {"max", R, code(OP, 6, 0x05), binary([](int64_t a, int64_t b) { return a < b ? b : a; })},
    {"maxu", R, code(OP, 7, 0x05), binary([](Word a, Word b) { return a < b ? b : a; })},
    {"rol", R, code(OP, 1, 0x30), binary([](Word a, Word b) { return rotate_right(a, -b); })},
    {"ror", R, code(OP, 5, 0x30), rotate},
    {"rori", Shift, code(OP_IMM, 5, 0x30), rotate},
    {"rolw", R, code(OP_32, 1, 0x30), binary([](uint32_t a, Word b) { return widen(rotate_right(a, -b)); })},
    {"rorw", R, code(OP_32, 5, 0x30), rotate_word},
    {"roriw", ShiftWord, code(OP_IMM_32, 5, 0x30), rotate_word},
    {"clz", Unary, code(OP_IMM, 1, 0x30, 0), unary([](Word a) { return a == 0 ? 64 : __builtin_clzll(a); })},
    {"ctz", Unary, code(OP_IMM, 1, 0x30, 1), unary([](Word a) { return a == 0 ? 64 : __builtin_ctzll(a); })},
    {"cpop", Unary, code(OP_IMM, 1, 0x30, 2), unary([](Word a) { return __builtin_popcountll(a); })},
    {"clzw", Unary, code(OP_IMM_32, 1, 0x30, 0), unary([](uint32_t a) { return a == 0 ? 32 : __builtin_clz(a); })},
    {"ctzw", Unary, code(OP_IMM_32, 1, 0x30, 1), unary([](uint32_t a) { return a == 0 ? 32 : __builtin_ctz(a); })},
    {"cpopw", Unary, code(OP_IMM_32, 1, 0x30, 2), unary([](uint32_t a) { return __builtin_popcount(a); })},
    {"sext.b", Unary, code(OP_IMM, 1, 0x30, 4), unary([](Word a) { return as_signed(a << 56) >> 56; })},
    {"sext.h", Unary, code(OP_IMM, 1, 0x30, 5), unary([](Word a) { return as_signed(a << 48) >> 48; })},
    {"zext.h", Unary, code(OP_32, 4, 0x04, 0), unary([](Word a) { return a & 0xffff; })},
    {"orc.b", Unary, code(OP_IMM, 5, 0x14, 7), unary([](Word a) { return fill_nonzero_bytes(a); })},
    {"rev8", Unary, code(OP_IMM, 5, 0x35, 0x18), unary([](Word a) { return __builtin_bswap64(a); })},
});
// clang-format on

} // namespace rvmod::zbb
