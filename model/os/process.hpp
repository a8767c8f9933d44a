#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rvmod {

// What a program is started with, and what it may take. The defaults give it no file of the host.
struct Process {
    std::vector<std::string> arguments = {"program"}; // a fixed name: the stack depends on it
    std::string input;                                // a file
    std::string folder;                               // where relative paths begin
    std::string scratch;                              // where what it read and wrote is noted
    uint64_t clock_mhz = 1000;
    uint64_t most_output = 1 << 24, most_memory = 1 << 26, most_file_bytes = 1 << 20;

    // From a file of key=value entries, each ended by a NUL.
    static Process read(const std::string &path);
};

// The kernel's answer of -`number`, thrown from wherever a call finds that it cannot go on.
struct Errno {
    int number;
};

inline std::string mebibytes(uint64_t bytes) { return std::to_string(bytes >> 20U) + " MiB"; }

} // namespace rvmod
