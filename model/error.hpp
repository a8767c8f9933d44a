#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace rvmod {

// The program file or the machine settings cannot be used.
struct BadInput : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The simulated program did something that ends it.
struct ProgramFault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

[[gnu::cold, gnu::noinline]] inline std::string hex(uint64_t value)
{
    std::ostringstream text;
    text << "0x" << std::hex << value;
    return text.str();
}

} // namespace rvmod
