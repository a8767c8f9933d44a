#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "os/address_space.hpp"

namespace rvmod {

struct Image {
    uint64_t entry = 0;
    uint64_t code_begin = 0, code_end = 0;
    uint64_t end = 0; // of the highest segment, where the heap begins
    uint64_t header_table = 0, header_count = 0;
};

// Maps a static RV64 executable, or throws BadInput with what is wrong with it.
Image load_elf(const std::vector<uint8_t> &file, AddressSpace &memory);

std::vector<uint8_t> read_file(const std::string &path);

} // namespace rvmod
