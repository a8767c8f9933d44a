#include "os/elf_loader.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "error.hpp"

namespace rvmod {

namespace {

constexpr uint64_t highest_address = uint64_t{1} << 47;
constexpr uint64_t largest_image = uint64_t{1} << 30;
constexpr uint64_t largest_code = uint64_t{64} << 20;

void require_within(const std::vector<uint8_t> &file, uint64_t offset, uint64_t size)
{
    if (offset > file.size() || size > file.size() - offset)
        throw BadInput("the ELF file is truncated");
}

template <typename Header> Header header_at(const std::vector<uint8_t> &file, uint64_t offset)
{
    require_within(file, offset, sizeof(Header));
    Header header;
    std::memcpy(&header, file.data() + offset, sizeof header);
    return header;
}

Elf64_Ehdr checked_header(const std::vector<uint8_t> &file)
{
    if (file.size() < SELFMAG || std::memcmp(file.data(), ELFMAG, SELFMAG) != 0)
        throw BadInput("this is not an ELF file");
    const auto header = header_at<Elf64_Ehdr>(file, 0);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != EM_RISCV)
        throw BadInput("the ELF file is not for 64-bit RISC-V");
    if (header.e_type != ET_EXEC || header.e_phentsize != sizeof(Elf64_Phdr))
        throw BadInput("the ELF file is not a static executable; link it with -static");
    require_within(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    return header;
}

} // namespace

Image load_elf(const std::vector<uint8_t> &file, AddressSpace &memory)
{
    const Elf64_Ehdr header = checked_header(file);
    Image image{header.e_entry, UINT64_MAX, 0, 0, 0, header.e_phnum};
    uint64_t loaded_bytes = 0;
    for (uint64_t i = 0; i < header.e_phnum; i++) {
        const auto segment = header_at<Elf64_Phdr>(file, header.e_phoff + i * sizeof(Elf64_Phdr));
        if (segment.p_type == PT_INTERP)
            throw BadInput("the ELF file is linked dynamically; link it with -static");
        if (segment.p_type != PT_LOAD)
            continue;
        require_within(file, segment.p_offset, segment.p_filesz);
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr > highest_address ||
            segment.p_memsz > largest_image - loaded_bytes)
            throw BadInput("the ELF file has a damaged or oversized (over 1 GiB) segment at " +
                           hex(segment.p_vaddr));
        loaded_bytes += segment.p_memsz;
        memory.map(segment.p_vaddr, segment.p_memsz, (segment.p_flags & PF_W) != 0);
        memory.write(segment.p_vaddr, file.data() + segment.p_offset, segment.p_filesz);
        image.end = std::max(image.end, segment.p_vaddr + segment.p_memsz);
        if ((segment.p_flags & PF_X) != 0) {
            image.code_begin = std::min(image.code_begin, segment.p_vaddr & ~uint64_t{1});
            image.code_end = std::max(image.code_end, segment.p_vaddr + segment.p_memsz);
        }
        if (header.e_phoff - segment.p_offset < segment.p_filesz)
            image.header_table = segment.p_vaddr + header.e_phoff - segment.p_offset;
    }
    if (image.entry < image.code_begin || image.entry >= image.code_end || image.entry % 2 != 0)
        throw BadInput("the ELF file has no code at its entry point " + hex(image.entry));
    if (image.code_end - image.code_begin > largest_code)
        throw BadInput("the ELF file's code spans more than 64 MiB");
    return image;
}

std::vector<uint8_t> read_file(const std::string &path)
{
    std::ifstream stream(path, std::ios::binary);
    std::vector<uint8_t> bytes;
    for (std::array<uint8_t, 1 << 14> chunk{};
         stream.read(reinterpret_cast<char *>(chunk.data()), chunk.size()).gcount() != 0;)
        bytes.insert(bytes.end(), chunk.begin(), chunk.begin() + stream.gcount());
    if (!stream.eof())
        throw BadInput("cannot read " + path);
    return bytes;
}

} // namespace rvmod
