// Carry-less products, which hold all of Zbkc. As in gem5, they take an ALU.
#include "isa/table.hpp"

namespace rvmod::zbc {

using namespace forms;

template <unsigned lowest> Meaning product_from_bit()
{
    return binary([](unsigned __int128 a, Word b) {
        unsigned __int128 product = 0;
        for (; b != 0; b &= b - 1)
            product ^= a << __builtin_ctzll(b);
        return static_cast<Word>(product >> lowest);
    });
}

// clang-format off
const Extension rows({
    {"clmul", R, code(OP, 1, 0x05), product_from_bit<0>()},
    {"clmulr", R, code(OP, 2, 0x05), product_from_bit<63>()},
    {"clmulh", R, code(OP, 3, 0x05), product_from_bit<64>()},
});
// clang-format on

} // namespace rvmod::zbc
