// Multiplication and division.
#include <limits>

#include "isa/table.hpp"

namespace rvmod::m {

using namespace forms;

template <typename A, typename B> Word high(A a, B b)
{
    return static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b) >> 64;
}

template <typename T> bool overflows(T a, T b)
{
    return std::numeric_limits<T>::is_signed && a == std::numeric_limits<T>::min() && b == T(-1);
}

template <typename T> Meaning quotient()
{
    return binary([](T a, T b) -> std::make_signed_t<T> {
        if (b == 0)
            return -1;
        return overflows(a, b) ? a : a / b;
    });
}

template <typename T> Meaning remainder()
{
    return binary([](T a, T b) -> std::make_signed_t<T> {
        if (b == 0)
            return a;
        return overflows(a, b) ? 0 : a % b;
    });
}

// clang-format off
const Extension rows({
    {"mul", R, code(OP, 0, 1), binary([](Word a, Word b) { return a * b; }), "mul"},
    {"mulh", R, code(OP, 1, 1), binary([](Word a, Word b) { return high<int64_t, int64_t>(a, b); }), "mul"},
    {"mulhsu", R, code(OP, 2, 1), binary([](Word a, Word b) { return high<int64_t, Word>(a, b); }), "mul"},
    {"mulhu", R, code(OP, 3, 1), binary([](Word a, Word b) { return high<Word, Word>(a, b); }), "mul"},
    {"mulw", R, code(OP_32, 0, 1), binary([](Word a, Word b) { return widen(a * b); }), "mul"},
    {"div", R, code(OP, 4, 1), quotient<int64_t>(), "div"},
    {"divu", R, code(OP, 5, 1), quotient<uint64_t>(), "div"},
    {"divw", R, code(OP_32, 4, 1), quotient<int32_t>(), "div"},
    {"divuw", R, code(OP_32, 5, 1), quotient<uint32_t>(), "div"},
    {"rem", R, code(OP, 6, 1), remainder<int64_t>(), "div"},
    {"remu", R, code(OP, 7, 1), remainder<uint64_t>(), "div"},
    {"remw", R, code(OP_32, 6, 1), remainder<int32_t>(), "div"},
    {"remuw", R, code(OP_32, 7, 1), remainder<uint32_t>(), "div"},
});
// clang-format on

} // namespace rvmod::m
