#pragma once

#include <cerrno>
#include <string>

#include "os/process.hpp"
#include "rvmod/system_calls.hpp"

namespace rvmod {

// Copies to and from the program. A bad address throws EFAULT.
class UserMemory {
  public:
    explicit UserMemory(Guest &program) : guest(program) {}

    void read(uint64_t address, void *out, uint64_t size) const
    {
        if (size != 0 && !guest.read(address, out, size))
            throw Errno{EFAULT};
    }

    void write(uint64_t address, const void *in, uint64_t size) const
    {
        if (size != 0 && !guest.write(address, in, size))
            throw Errno{EFAULT};
    }

    template <typename Record> Record get(uint64_t address) const
    {
        Record record{};
        read(address, &record, sizeof record);
        return record;
    }

    template <typename Record> void put(uint64_t address, const Record &record) const
    {
        write(address, &record, sizeof record);
    }

    // For a result that the caller may decline with a null pointer.
    template <typename Record> void offer(uint64_t address, const Record &record) const
    {
        if (address != 0)
            put(address, record);
    }

    std::string path(uint64_t address) const
    {
        constexpr size_t longest = 4095;
        std::string text;
        while (const char byte = get<char>(address + text.size())) {
            if (text.size() == longest)
                throw Errno{ENAMETOOLONG};
            text += byte;
        }
        return text;
    }

  private:
    Guest &guest;
};

} // namespace rvmod
