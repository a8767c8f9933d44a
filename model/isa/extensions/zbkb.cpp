// What bit manipulation for cryptography adds to Zbb.
#include "isa/table.hpp"

namespace rvmod::zbkb {

using namespace forms;

Word mirror_bytes(Word value)
{
    Word result = 0;
    for (unsigned bit = 0; bit < 8; bit++)
        result |= (value >> bit & 0x0101010101010101) << (7 - bit);
    return result;
}

// clang-format off
const Extension rows({
    {"pack", R, code(OP, 4, 0x04), binary([](uint32_t a, Word b) { return a | b << 32; })},
    {"packh", R, code(OP, 7, 0x04), binary([](uint8_t a, uint8_t b) { return a | b << 8; })},
    {"packw", R, code(OP_32, 4, 0x04), binary([](uint16_t a, Word b) { return widen(a | b << 16); })},
    {"brev8", Unary, code(OP_IMM, 5, 0x34, 7), unary([](Word a) { return mirror_bytes(a); })},
});
// clang-format on

} // namespace rvmod::zbkb
