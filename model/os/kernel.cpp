#include "os/kernel.hpp"

#include <elf.h>

#include "error.hpp"
#include "os/call_numbers.hpp"

namespace rvmod {

namespace {

constexpr uint64_t own_id = 100; // of the process, its thread, its user and its group

std::string unsupported(uint64_t number, uint64_t pc)
{
    return "unsupported system call " + std::to_string(number) + " at " + hex(pc);
}

} // namespace

Kernel::Kernel(Guest &guest, const Layout &layout, Process started, int output, int errors)
    : process(std::move(started)), memory(guest), files(process, memory, random, output, errors),
      clocks(memory, process.clock_mhz), mappings(guest, layout, process.most_memory)
{
}

// The layout is gem5's, so that both timing engines see the same addresses.
uint64_t Kernel::build_stack(uint64_t top, const Entry &entry)
{
    constexpr uint64_t page = 4096;
    const uint64_t random_bytes = top - 16;
    uint64_t lowest = random_bytes;
    std::vector<uint64_t> words = {process.arguments.size()};
    for (const std::string &argument : process.arguments) {
        words.push_back(lowest -= argument.size() + 1);
        memory.write(lowest, argument.c_str(), argument.size() + 1);
    }
    words.insert(words.end(), 2, 0); // the arguments' end, and an empty environment
    words.insert(words.end(), {AT_ENTRY, entry.address, AT_PHNUM, entry.header_count, AT_PHENT,
                               sizeof(Elf64_Phdr), AT_PHDR, entry.header_table, AT_PAGESZ, page,
                               AT_SECURE, 0, AT_RANDOM, random_bytes, AT_NULL, 0});
    const uint64_t size = words.size() * sizeof(uint64_t);
    const uint64_t pointer = (lowest - size) & ~uint64_t{15};
    memory.write(pointer, words.data(), size);
    return pointer;
}

Answer Kernel::call(uint64_t number, const uint64_t *arguments, uint64_t pc, uint64_t cycle)
{
    try {
        if (number == sys::exit || number == sys::exit_group) {
            files.save_changes();
            return {Answer::Exits, arguments[0] & 0xffU, nullptr};
        }
        clocks.advance_to(cycle);
        for (const auto kind : {&Kernel::file_call, &Kernel::time_call, &Kernel::memory_call})
            if (const std::optional<uint64_t> result = (this->*kind)(number, arguments))
                return {Answer::Returns, *result, nullptr};
        return {Answer::Returns, other_call(number, arguments, pc), nullptr};
    } catch (const Errno &refusal) {
        return {Answer::Returns, static_cast<uint64_t>(-int64_t{refusal.number}), nullptr};
    } catch (const std::bad_alloc &) {
        return {Answer::Stops, 0, "the host has no more memory for the program"};
    } catch (const std::exception &error) {
        message = error.what();
        return {Answer::Stops, 0, message.c_str()};
    }
}

std::optional<uint64_t> Kernel::file_call(uint64_t number, const uint64_t *a)
{
    constexpr uint64_t here = Files::working_directory;
    switch (number) {
    case sys::openat: return files.open(a[0], a[1], a[2]);
    case sys::open: return files.open_for_newlib(a[0], a[1]);
    case sys::close: return files.close(a[0]);
    case sys::dup: return files.duplicate(a[0], 0);
    case sys::dup3: return files.duplicate_onto(a[0], a[1]);
    case sys::fcntl: return files.control(a[0], a[1], a[2]);
    case sys::read: return files.read(a[0], a[1], a[2]);
    case sys::pread: return files.read(a[0], a[1], a[2], a[3]);
    case sys::readv: return files.transfer_pieces(false, a[0], a[1], a[2]);
    case sys::write: return files.write(a[0], a[1], a[2]);
    case sys::pwrite: return files.write(a[0], a[1], a[2], a[3]);
    case sys::writev: return files.transfer_pieces(true, a[0], a[1], a[2]);
    case sys::lseek: return files.seek(a[0], a[1], a[2]);
    case sys::ftruncate: return files.truncate(a[0], a[1]);
    case sys::getdents: return files.read_directory(a[0], a[1], a[2]);
    case sys::fstat: return files.status(a[0], a[1]);
    case sys::fstatat: return files.status_at(a[0], a[1], a[2], a[3]);
    case sys::stat:
    case sys::lstat: return files.status_at(here, a[0], a[1], 0);
    case sys::faccessat:
    case sys::faccessat2:
    case sys::fchmodat: return files.require_path(a[0], a[1]);
    case sys::access: return files.require_path(here, a[0]);
    case sys::mkdirat: return files.make_directory(a[0], a[1]);
    case sys::mkdir: return files.make_directory(here, a[0]);
    case sys::unlinkat: return files.remove(a[0], a[1], a[2]);
    case sys::unlink: return files.remove(here, a[0], 0);
    case sys::renameat:
    case sys::renameat2: return files.rename(a[0], a[1], a[2], a[3]);
    case sys::chdir: return files.change_directory(a[0]);
    case sys::getcwd: return files.name_directory(a[0], a[1]);
    case sys::fadvise:
    case sys::fchmod:
    case sys::fdatasync:
    case sys::flock:
    case sys::fsync: return files.require_open(a[0]);
    case sys::ioctl: files.require_open(a[0]); throw Errno{ENOTTY};
    // A link appears as the file that it leads to.
    case sys::readlinkat: files.require_path(a[0], a[1]); throw Errno{EINVAL};
    default: return std::nullopt;
    }
}

std::optional<uint64_t> Kernel::time_call(uint64_t number, const uint64_t *a)
{
    switch (number) {
    case sys::clock_gettime: return clocks.read(a[0], a[1]);
    case sys::clock_getres: return clocks.resolution(a[1]);
    case sys::gettimeofday: return clocks.time_of_day(a[0]);
    case sys::time: return clocks.seconds(a[0]);
    case sys::times: return clocks.ticks(a[0]);
    case sys::getrusage: return clocks.usage(a[1]);
    case sys::nanosleep: return clocks.sleep(a[0], false);
    case sys::clock_nanosleep: return clocks.sleep(a[2], (a[1] & 1U) != 0);
    default: return std::nullopt;
    }
}

std::optional<uint64_t> Kernel::memory_call(uint64_t number, const uint64_t *a)
{
    constexpr uint64_t not_needed = 4;
    switch (number) {
    case sys::brk: return mappings.move_break(a[0]);
    case sys::mmap: return map(a);
    case sys::munmap: return mappings.unmap(a[0], a[1]);
    case sys::madvise:
        if (a[2] == not_needed)
            mappings.clear(a[0], a[1]);
        return 0;
    default: return std::nullopt;
    }
}

uint64_t Kernel::other_call(uint64_t number, const uint64_t *a, uint64_t pc)
{
    switch (number) {
    case sys::futex: return futex(a, pc);
    case sys::getrandom: return draw(a[0], a[1], a[2]);
    case sys::uname: return name_system(a[0]);
    case sys::getrlimit: return limit(a[0], a[1]);
    case sys::prlimit: return limit(a[1], a[3]);
    case sys::sigaction: return set_action(a[0], a[1], a[2]);
    case sys::sigprocmask: memory.offer(a[2], uint64_t{0}); return 0;
    case sys::kill:
    case sys::tkill: return raise(a[1], pc);
    case sys::tgkill: return raise(a[2], pc);
    case sys::sched_getaffinity: memory.put(a[2], uint64_t{1}); return sizeof(uint64_t);
    case sys::getcpu:
        memory.offer(a[0], uint32_t{0});
        memory.offer(a[1], uint32_t{0});
        return 0;
    case sys::sysinfo: {
        constexpr uint64_t one_byte = 1; // the unit of the sizes
        const uint64_t bytes = process.most_memory;
        memory.put(a[0], std::array<uint64_t, 14>{0, 0, 0, 0, bytes, bytes, 0, 0, 0, 0, 1, 0, 0,
                                                  one_byte});
        return 0;
    }
    case sys::getegid:
    case sys::geteuid:
    case sys::getgid:
    case sys::getpid:
    case sys::gettid:
    case sys::getuid:
    case sys::set_tid_address: return own_id;
    case sys::getppid: return 1;
    // These change nothing that is kept here.
    case sys::mlock:
    case sys::mlockall:
    case sys::mprotect:
    case sys::msync:
    case sys::munlock:
    case sys::munlockall:
    case sys::riscv_flush_icache:
    case sys::sched_setaffinity:
    case sys::sched_yield:
    case sys::set_robust_list:
    case sys::setpriority:
    case sys::setrlimit:
    case sys::sigaltstack:
    case sys::umask: return 0;
    // Callers expect a kernel to lack these.
    case sys::membarrier:
    case sys::mremap:
    case sys::perf_event_open:
    case sys::prctl:
    case sys::riscv_hwprobe:
    case sys::rseq:
    case sys::statx: throw Errno{ENOSYS};
    case sys::clone:
    case sys::clone3:
    case sys::execve:
        throw ProgramFault(unsupported(number, pc) + ": only one thread is simulated");
    default: throw ProgramFault(unsupported(number, pc));
    }
}

uint64_t Kernel::map(const uint64_t *a)
{
    constexpr uint64_t writable = 2, shared = 1, fixed = 0x10, anonymous = 0x20;
    const uint64_t size = a[1], protection = a[2], flags = a[3], descriptor = a[4], offset = a[5];
    const bool is_file = (flags & anonymous) == 0;
    if (is_file)
        files.read(descriptor, 0, 0, offset); // for its errors, before anything is mapped
    if (is_file && (flags & shared) != 0 && (protection & writable) != 0)
        throw Errno{ENODEV}; // stores would not reach the file
    if ((flags & fixed) != 0 && !mappings.clear(a[0], size))
        throw Errno{ENOMEM};
    const uint64_t address = (flags & fixed) != 0 ? a[0] : mappings.map(size);
    if (is_file)
        files.read(descriptor, address, size, offset);
    return address;
}

uint64_t Kernel::futex(const uint64_t *a, uint64_t pc)
{
    constexpr uint64_t operation_bits = 0x7f, waits = 0, waits_until = 9;
    const uint64_t operation = a[1] & operation_bits;
    if (operation != waits && operation != waits_until)
        return 0; // nobody else is there to wake
    if (memory.get<uint32_t>(a[0]) != static_cast<uint32_t>(a[2]))
        throw Errno{EAGAIN};
    if (a[3] == 0)
        throw ProgramFault("the program waits at " + hex(pc) + " for a thread that it lacks");
    clocks.sleep(a[3], operation == waits_until);
    throw Errno{ETIMEDOUT};
}

uint64_t Kernel::draw(uint64_t address, uint64_t size, uint64_t flags)
{
    // glibc's first malloc draws one word in this way. That must not move the program's own
    // bytes on, or a variant that allocates would compute something else than one that does not.
    constexpr uint64_t not_blocking = 1;
    RandomBytes &source = flags == not_blocking && size == 8 ? library_random : random;
    for (uint64_t i = 0; i < size; i++)
        memory.put(address + i, source.next());
    return size;
}

uint64_t Kernel::set_action(uint64_t signal, uint64_t action, uint64_t previous)
{
    if (signal == 0 || signal >= actions.size())
        throw Errno{EINVAL};
    const Action before = actions[signal];
    if (action != 0)
        actions[signal] = memory.get<Action>(action);
    memory.offer(previous, before);
    return 0;
}

uint64_t Kernel::raise(uint64_t signal, uint64_t pc)
{
    constexpr uint64_t by_default = 0, ignored = 1, aborts = 6;
    if (signal >= actions.size())
        throw Errno{EINVAL};
    const uint64_t handler = actions[signal][0];
    if (signal == 0 || handler == ignored)
        return 0;
    throw ProgramFault("the program raised signal " + std::to_string(signal) +
                       (signal == aborts ? " (abort) at " : " at ") + hex(pc) +
                       (handler == by_default ? "" : ", and handlers are not simulated"));
}

uint64_t Kernel::name_system(uint64_t address) const
{
    using Field = std::array<char, 65>;
    memory.put(address, std::array<Field, 6>{Field{"Linux"}, Field{"rvmod"}, Field{"6.1.0"},
                                             Field{"#1"}, Field{"riscv64"}, Field{"(none)"}});
    return 0;
}

uint64_t Kernel::limit(uint64_t resource, uint64_t address) const
{
    constexpr uint64_t stack = 3, open_files = 7;
    uint64_t most = UINT64_MAX;
    if (resource == stack || resource == open_files)
        most = resource == stack ? stack_bytes : Files::most_descriptors;
    memory.offer(address, std::array<uint64_t, 2>{most, most});
    return 0;
}

} // namespace rvmod

// What gem5 and Spike call, when this folder is built as a library.
extern "C" rvmod::SystemCalls *rvmod_open_system_calls_1(rvmod::Guest &guest,
                                                         const rvmod::Layout &layout,
                                                         const char *process, int output,
                                                         int errors)
{
    using rvmod::Process;
    return new rvmod::Kernel(guest, layout, process != nullptr ? Process::read(process) : Process(),
                             output, errors);
}
