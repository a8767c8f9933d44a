#include "os/linux.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "error.hpp"

namespace rvmod {

namespace {

// The layout is gem5's, so that both engines see the same addresses.
constexpr uint64_t stack_top = 0x7fffffffffffffff, stack_bytes = 8 << 20;
constexpr uint64_t mappings_begin = 0x4000000000000000;
constexpr uint64_t largest_request = uint64_t{2} << 30;

enum Call : uint64_t {
    sys_ioctl = 29,
    sys_close = 57,
    sys_read = 63,
    sys_write = 64,
    sys_writev = 66,
    sys_readlinkat = 78,
    sys_fstatat = 79,
    sys_fstat = 80,
    sys_exit = 93,
    sys_exit_group = 94,
    sys_set_tid_address = 96,
    sys_set_robust_list = 99,
    sys_clock_gettime = 113,
    sys_tgkill = 131,
    sys_rt_sigaction = 134,
    sys_rt_sigprocmask = 135,
    sys_getpid = 172,
    sys_gettid = 178,
    sys_sysinfo = 179,
    sys_brk = 214,
    sys_munmap = 215,
    sys_mremap = 216,
    sys_mmap = 222,
    sys_mprotect = 226,
    sys_madvise = 233,
    sys_riscv_hwprobe = 258,
    sys_prlimit = 261,
    sys_getrandom = 278,
    sys_rseq = 293
};

constexpr int64_t bad_file = -9, no_memory = -12, bad_address = -14, not_provided = -38;

uint64_t whole_pages(uint64_t size) { return (size + page_bytes - 1) / page_bytes * page_bytes; }

} // namespace

Linux::Linux(AddressSpace &address_space, const Image &image, const Settings & /*settings*/)
    : memory(address_space), heap_begin(whole_pages(image.end)), heap_end(heap_begin),
      next_mapping(mappings_begin)
{
    memory.reserve(stack_top + 1 - stack_bytes, stack_bytes);
}

uint64_t Linux::build_stack(const Image &image)
{
    const std::string name = "program";
    const uint64_t random_bytes = stack_top - 16;
    const uint64_t name_address = random_bytes - name.size() - 1;
    const std::array<uint64_t, 20> words = {
        1,         name_address,       0,         0, // argc, argv and an empty environment
        AT_ENTRY,  image.entry,        AT_PHNUM,  image.header_count,
        AT_PHENT,  sizeof(Elf64_Phdr), AT_PHDR,   image.header_table,
        AT_PAGESZ, page_bytes,         AT_SECURE, 0,
        AT_RANDOM, random_bytes,       AT_NULL,   0};
    const uint64_t pointer = (name_address - sizeof words) & ~uint64_t{15};
    memory.write(name_address, name.c_str(), name.size() + 1);
    memory.write(pointer, words.data(), sizeof words);
    return pointer;
}

void Linux::write_summary(std::ostream &out) const
{
    out << R"(,"exit_status":)" << exit_status.value_or(0);
}

int64_t Linux::write(uint64_t descriptor, uint64_t address, uint64_t size)
{
    if (descriptor != 1 && descriptor != 2)
        return bad_file;
    std::FILE *stream = descriptor == 1 ? stdout : stderr;
    std::array<char, page_bytes> chunk{};
    for (uint64_t done = 0; done < size; done += chunk.size()) {
        const uint64_t length = std::min<uint64_t>(chunk.size(), size - done);
        if (!memory.read(address + done, chunk.data(), length))
            return bad_address;
        if (std::fwrite(chunk.data(), 1, length, stream) != length || std::fflush(stream) != 0)
            throw ProgramFault("the program's output cannot be written");
    }
    return static_cast<int64_t>(size);
}

int64_t Linux::write_vector(uint64_t descriptor, uint64_t address, uint64_t count)
{
    int64_t total = 0;
    for (uint64_t i = 0; i < count; i++) {
        std::array<uint64_t, 2> piece{};
        if (!memory.read(address + i * sizeof piece, piece.data(), sizeof piece))
            return bad_address;
        const int64_t written = write(descriptor, piece[0], piece[1]);
        if (written < 0)
            return written;
        total += written;
    }
    return total;
}

// Stands in for random bytes: a run must be repeatable.
int64_t Linux::fill(uint64_t address, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++) {
        const auto byte = static_cast<uint8_t>(i * 167 + 13);
        if (!memory.write(address + i, &byte, 1))
            return bad_address;
    }
    return static_cast<int64_t>(size);
}

uint64_t Linux::move_break(uint64_t wanted)
{
    if (wanted < heap_begin || wanted - heap_begin > largest_request)
        return heap_end;
    const uint64_t old_limit = whole_pages(heap_end);
    const uint64_t new_limit = whole_pages(wanted);
    if (new_limit > old_limit)
        memory.reserve(old_limit, new_limit - old_limit);
    else if (new_limit < old_limit)
        memory.release(new_limit, old_limit - new_limit);
    heap_end = wanted;
    return heap_end;
}

int64_t Linux::map_anonymous(uint64_t size, uint64_t flags)
{
    constexpr uint64_t fixed = 0x10, anonymous = 0x20;
    if ((flags & (fixed | anonymous)) != anonymous)
        return not_provided;
    if (size > largest_request)
        return no_memory;
    const uint64_t address = next_mapping;
    memory.reserve(address, whole_pages(size));
    next_mapping += whole_pages(size);
    return static_cast<int64_t>(address);
}

uint64_t Linux::call(uint64_t number, const uint64_t *arguments, uint64_t pc, Cycle now)
{
    switch (number) {
    case sys_exit:
    case sys_exit_group: exit_status = static_cast<int>(arguments[0] & 0xff); return 0;
    case sys_write: return write(arguments[0], arguments[1], arguments[2]);
    case sys_writev: return write_vector(arguments[0], arguments[1], arguments[2]);
    case sys_brk: return move_break(arguments[0]);
    case sys_mmap: return map_anonymous(arguments[1], arguments[3]);
    case sys_munmap: memory.release(arguments[0], whole_pages(arguments[1])); return 0;
    case sys_getrandom: return fill(arguments[0], arguments[1]);
    case sys_clock_gettime: {
        constexpr uint64_t second = 1000000000; // a cycle counts as a nanosecond
        const std::array<uint64_t, 2> moment = {now / second, now % second};
        return memory.write(arguments[1], moment.data(), sizeof moment) ? 0 : bad_address;
    }
    case sys_getpid:
    case sys_gettid:
    case sys_set_tid_address: return 100;
    case sys_tgkill:
        throw ProgramFault("the program raised signal " + std::to_string(arguments[2]) + " at " +
                           hex(pc));
    // Standard input is empty, and the rest change nothing that the model keeps.
    case sys_read:
    case sys_close:
    case sys_madvise:
    case sys_mprotect:
    case sys_rt_sigaction:
    case sys_rt_sigprocmask:
    case sys_set_robust_list: return 0;
    // The C library has a fall-back for each of these.
    case sys_fstat:
    case sys_fstatat:
    case sys_ioctl:
    case sys_mremap:
    case sys_prlimit:
    case sys_readlinkat:
    case sys_riscv_hwprobe:
    case sys_rseq:
    case sys_sysinfo: return not_provided;
    default:
        throw ProgramFault("unsupported system call " + std::to_string(number) + " at " + hex(pc));
    }
}

} // namespace rvmod
