#pragma once

#include "cores/explainer.hpp"
#include "isa/hart.hpp"
#include "ring.hpp"

namespace rvmod::o3 {

// Instructions are numbered in fetch order. 0 names none.
using Id = uint64_t;

constexpr Cycle not_yet = UINT64_MAX;

struct Entry;

// One place in the list of those who wait for an instruction.
struct Link {
    Link *next;
    Entry *waiter;
};

// What an instruction displaced when it was renamed.
struct Displaced {
    uint64_t value;
    Id producer;
};

struct Entry {
    // Cleared at rename.
    struct State {
        uint8_t unmet; // operands, and one more until dispatch
        Wait wait;
        bool squashed, in_reorder_buffer, in_issue_queue, is_ready, executed, written_back;
    } state;
    Id id;
    Fetched fetched;
    Cycle may_commit, ready_at, issued_at;
    Link *first_waiter;
    Outcome outcome;
    size_t loads_before, stores_before; // places in their queues, for a memory access
    Displaced displaced;                // by its first result
    std::array<Link, 3> links;          // for its first sources

    const Instruction &instruction() const { return *fetched.instruction; }
};

// What only instructions with state registers need, kept apart so that entries stay small.
struct Extension {
    std::array<Displaced, RVMOD_STATE_REGISTERS> displaced;
    std::array<Link, RVMOD_OPERANDS - 3> links;
};

// Every instruction between fetch and commit, squashed ones included.
class Window {
  public:
    Window(size_t renamed, size_t fetched)
        : entries(renamed + fetched), extensions(entries.size()),
          most_renamed(entries.size() - fetched)
    {
    }

    Entry &operator[](Id id) { return entries[id]; }
    Extension &extension_of(Id id) { return extensions[id]; }
    bool is_live(Id id) { return id >= oldest && !entries[id].state.squashed; }
    bool is_pending(Id id) { return is_live(id) && !entries[id].state.written_back; }
    size_t room_to_rename() const { return most_renamed - (to_rename - oldest); }
    size_t capacity() const { return entries.size(); }

    Id oldest = 1, to_rename = 1;

  private:
    Circle<Entry> entries;
    Circle<Extension> extensions;
    size_t most_renamed;
};

} // namespace rvmod::o3
