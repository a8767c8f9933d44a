// Makes seeded random system calls on a small memory: fuzz_calls COUNT. Under the sanitizers,
// anything but an answer is a finding, and so is a page reserved twice or released unreserved.
#include <fcntl.h>

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <random>
#include <set>

#include "os/call_numbers.hpp"
#include "os/kernel.hpp"

namespace {

constexpr uint64_t page = 4096, data_begin = 0x10000, data_bytes = 2 * page, name_bytes = 16;
constexpr rvmod::Layout layout = {0x20000, 0x100000, 0x180000};

class SmallGuest : public rvmod::Guest {
  public:
    bool read(uint64_t address, void *out, uint64_t size) override
    {
        return holds(address, size) &&
               std::memcpy(out, &data[address - data_begin], size) != nullptr;
    }
    bool write(uint64_t address, const void *in, uint64_t size) override
    {
        return holds(address, size) &&
               std::memcpy(&data[address - data_begin], in, size) != nullptr;
    }
    void reserve(uint64_t begin, uint64_t size) override
    {
        for (uint64_t at = begin; at < begin + size; at += page)
            require(at % page == 0 && at < layout.mappings_end && pages.insert(at).second);
    }
    void release(uint64_t begin, uint64_t size) override
    {
        for (uint64_t at = begin; at < begin + size; at += page)
            require(pages.erase(at) == 1);
    }

  private:
    static void require(bool is_so)
    {
        if (!is_so)
            std::abort();
    }
    static bool holds(uint64_t address, uint64_t size)
    {
        return address - data_begin < data_bytes && size <= data_bytes - (address - data_begin);
    }

    std::vector<char> data = std::vector<char>(data_bytes);
    std::set<uint64_t> pages;
};

const std::array<const char *, 10> names = {"a", "b",  "a/b",  "a/../b/",   "/",
                                            "",  "..", "/tmp", "/dev/zero", "/dev/urandom"};

uint64_t argument(std::mt19937_64 &random)
{
    const uint64_t any = random();
    const std::array<uint64_t, 12> kinds = {any % 6,
                                            any % 6,
                                            any % 300,
                                            any & 0x10ec3U, // flags
                                            -uint64_t{100},
                                            data_begin + any % names.size() * name_bytes,
                                            data_begin + any % names.size() * name_bytes,
                                            data_begin + page + any % page,
                                            any % 40 * page,
                                            layout.mappings_begin + any % 128 * page,
                                            -(any % page),
                                            any >> any % 64};
    return kinds[random() % kinds.size()];
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding
int main(int /*count*/, char **arguments)
{
    namespace sys = rvmod::sys;
    constexpr std::array<uint64_t, 12> frequent = {
        sys::openat, sys::open, sys::mkdir,  sys::write,    sys::read,  sys::lseek,
        sys::mmap,   sys::brk,  sys::munmap, sys::getdents, sys::close, sys::renameat};
    std::mt19937_64 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const int nowhere = open("/dev/null", O_WRONLY);
    rvmod::Process process;
    process.most_memory = 64 * page;
    std::array<uint64_t, 3> results{};
    for (long left = std::stol(arguments[1]); left > 0;) {
        SmallGuest guest;
        rvmod::Kernel kernel(guest, layout, process, nowhere, nowhere);
        for (int call = 0; call < 2000; call++, left--) {
            for (size_t i = 0; i < names.size(); i++)
                guest.write(data_begin + i * name_bytes, names[i], std::strlen(names[i]) + 1);
            std::array<uint64_t, 6> values{};
            for (uint64_t &value : values)
                value = argument(random);
            const uint64_t other = random() % 8 == 0 ? 1024 + random() % 40 : random() % 300;
            const uint64_t number =
                random() % 2 == 0 ? frequent[random() % frequent.size()] : other;
            const rvmod::Answer answer = kernel.call(number, values.data(), 0, random() >> 14U);
            results[answer.kind == rvmod::Answer::Stops ? 2 : answer.value > -page ? 1 : 0]++;
        }
    }
    std::cout << results[0] << ' ' << results[1] << ' ' << results[2] << '\n';
}
