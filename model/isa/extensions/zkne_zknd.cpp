// AES (FIPS 197): Zkne and Zknd, which share the key schedule. A register holds two columns.
#include "isa/table.hpp"

namespace rvmod::zkne_zknd {

using namespace forms;

constexpr uint8_t times(uint8_t a, uint8_t b)
{
    uint8_t product = 0;
    for (; b != 0; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1b)
        product ^= (b & 1) * a;
    return product;
}

struct Direction {
    std::array<uint8_t, 256> box;
    unsigned row_step;              // by how many columns each row is turned more than the last
    std::array<uint8_t, 4> factors; // the first row of the matrix that mixes a column
};

constexpr Direction direction(bool inverts)
{
    Direction made = inverts ? Direction{{}, 3, {14, 11, 13, 9}} : Direction{{}, 1, {2, 3, 1, 1}};
    // 3 generates the field, and 0xf6 is its reciprocal. Zero comes last, and is left as it is.
    for (unsigned step = 0, power = 1, reciprocal = 1; step < 256; step++) {
        const unsigned spread =
            reciprocal ^ reciprocal << 1 ^ reciprocal << 2 ^ reciprocal << 3 ^ reciprocal << 4;
        const uint8_t image = spread ^ spread >> 8 ^ 0x63;
        made.box[inverts ? image : power] = inverts ? power : image;
        power = step == 254 ? 0 : times(power, 3);
        reciprocal = step == 254 ? 0 : times(reciprocal, 0xf6);
    }
    return made;
}

constexpr Direction forward = direction(false), inverse = direction(true);

// The low half of the state, after its rows are turned and its bytes substituted.
Word last_round(Word low, Word high, const Direction &way)
{
    Word result = 0;
    for (unsigned byte = 0; byte < 8; byte++) {
        const unsigned from = (byte + 4 * way.row_step * (byte % 4)) % 16;
        result |= Word{way.box[(from < 8 ? low : high) >> 8 * (from % 8) & 0xff]} << 8 * byte;
    }
    return result;
}

Word mix(Word columns, const Direction &way)
{
    Word result = 0;
    for (unsigned byte = 0; byte < 8; byte++) {
        for (unsigned term = 0; term < 4; term++) {
            const unsigned from = (byte & 4) + (byte + term) % 4;
            result ^= Word{times(columns >> 8 * from, way.factors[term])} << 8 * byte;
        }
    }
    return result;
}

constexpr int32_t round_number(uint32_t word) { return field(word, 23, 20); }
constexpr int32_t plain_round = 10; // AES-256's extra substitution; later numbers are reserved

Meaning key_step()
{
    Meaning meaning = binary([](Word key, Word round) {
        const uint32_t word = rotate_right(low_half(key >> 32), round == plain_round ? 0 : 8);
        Word result = round == plain_round ? 0 : 1;
        for (; round > 0; round--)
            result = times(result, 2);
        for (unsigned bit = 0; bit < 32; bit += 8)
            result ^= Word{forward.box[word >> bit & 0xff]} << bit;
        return result | result << 32;
    });
    meaning.expand = [](Hart &, const Instruction &whole, std::vector<Instruction> &parts) {
        if (whole.immediate <= plain_round)
            parts.push_back(whole);
    };
    return meaning;
}

// clang-format off
const Extension rows({
    {"aes64es", R, code(OP, 0, 0x19), binary([](Word a, Word b) { return last_round(a, b, forward); })},
    {"aes64esm", R, code(OP, 0, 0x1b), binary([](Word a, Word b) { return mix(last_round(a, b, forward), forward); })},
    {"aes64ds", R, code(OP, 0, 0x1d), binary([](Word a, Word b) { return last_round(a, b, inverse); })},
    {"aes64dsm", R, code(OP, 0, 0x1f), binary([](Word a, Word b) { return mix(last_round(a, b, inverse), inverse); })},
    {"aes64im", Unary, code(OP_IMM, 1, 0x18, 0), unary([](Word a) { return mix(a, inverse); })},
    {"aes64ks1i", {0xff00707f, "xx", round_number}, code(OP_IMM, 1, 0x18, 0x10), key_step()},
    {"aes64ks2", R, code(OP, 0, 0x3f), binary([](Word a, Word b) { return a >> 32 ^ b ^ (a >> 32 ^ b) << 32; })},
});
// clang-format on

} // namespace rvmod::zkne_zknd
