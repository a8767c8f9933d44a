// SHA-2's four functions of one word (FIPS 180-4).
#include "isa/table.hpp"

namespace rvmod::zknh {

using namespace forms;

template <typename T, unsigned first, unsigned second, unsigned third> Meaning sum()
{
    return unary([](T a) -> std::make_signed_t<T> {
        return rotate_right(a, first) ^ rotate_right(a, second) ^ rotate_right(a, third);
    });
}

template <typename T, unsigned first, unsigned second, unsigned shift> Meaning sigma()
{
    return unary([](T a) -> std::make_signed_t<T> {
        return rotate_right(a, first) ^ rotate_right(a, second) ^ a >> shift;
    });
}

// clang-format off
const Extension rows({
    {"sha256sum0", Unary, code(OP_IMM, 1, 0x08, 0), sum<uint32_t, 2, 13, 22>()},
    {"sha256sum1", Unary, code(OP_IMM, 1, 0x08, 1), sum<uint32_t, 6, 11, 25>()},
    {"sha256sig0", Unary, code(OP_IMM, 1, 0x08, 2), sigma<uint32_t, 7, 18, 3>()},
    {"sha256sig1", Unary, code(OP_IMM, 1, 0x08, 3), sigma<uint32_t, 17, 19, 10>()},
    {"sha512sum0", Unary, code(OP_IMM, 1, 0x08, 4), sum<uint64_t, 28, 34, 39>()},
    {"sha512sum1", Unary, code(OP_IMM, 1, 0x08, 5), sum<uint64_t, 14, 18, 41>()},
    {"sha512sig0", Unary, code(OP_IMM, 1, 0x08, 6), sigma<uint64_t, 1, 8, 7>()},
    {"sha512sig1", Unary, code(OP_IMM, 1, 0x08, 7), sigma<uint64_t, 19, 61, 6>()},
});
// clang-format on

} // namespace rvmod::zknh
