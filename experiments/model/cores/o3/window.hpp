#pragma once

#include <vector>

#include "cores/o3/front_end.hpp"

namespace rvmod::o3 {

// Instructions are numbered again at rename, without gaps. 0 names none.
using Id = uint64_t;

constexpr Cycle not_yet = UINT64_MAX;

struct Entry {
    Fetched fetched;
    Outcome outcome;
    uint64_t undo_mark;
    Cycle may_commit, ready_at, issued_at;
    // Those who wait for this one form a list; a link is a waiter's Id times 16, plus its operand.
    uint64_t first_waiter;
    uint8_t unmet;
    Wait wait;
    bool squashed, in_reorder_buffer, in_issue_queue, executed, written_back;
    // The producer of each source until dispatch, then the next link in that producer's list.
    // A memory access has one more, for the store or fence that it must follow.
    std::array<uint64_t, RVMOD_OPERANDS> links;

    const Instruction &instruction() const { return *fetched.instruction; }
};

// Every instruction between rename and commit, squashed ones included.
class Window {
  public:
    explicit Window(size_t capacity)
        : entries(power_of_two_at_least(capacity)), mask(entries.size() - 1)
    {
    }

    Entry &operator[](Id id) { return entries[id & mask]; }
    bool is_live(Id id) { return id >= oldest && !(*this)[id].squashed; }
    bool is_pending(Id id) { return is_live(id) && !(*this)[id].written_back; }
    bool full() const { return next - oldest > mask; }
    size_t capacity() const { return entries.size(); }

    Id oldest = 1, next = 1;

  private:
    std::vector<Entry> entries;
    size_t mask;
};

} // namespace rvmod::o3
