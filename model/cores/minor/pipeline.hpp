#pragma once

#include "cores/explainer.hpp"
#include "isa/hart.hpp"
#include "ring.hpp"

namespace rvmod::minor {

class Unit;

struct Entry {
    Fetched fetched;
    Outcome outcome;
    uint64_t number; // in fetch order
    uint32_t stream; // each redirect from the execute stage begins a new one
    uint32_t bundle; // in the queue that holds it
    bool fills_bundle, dropped, in_memory_queue;
    Wait wait;

    Unit *unit;
    Entry *next_in_unit;
    uint64_t done_at;   // on its unit's clock
    uint64_t waits_for; // an access may start once this instruction has committed
    Cycle issued_at;

    const Instruction &instruction() const { return *fetched.instruction; }
};

// Instructions move between stages in bundles, and a short bundle takes as much room as a full one.
// Its empty places are passed over only when the next stage comes to them.
struct BundleQueue {
    const uint32_t capacity;
    uint32_t made = 0, taken = 0;

    bool empty() const { return made == taken; }
    bool has_room() const { return made - taken < capacity; }
    void take_through(const Entry &entry) { taken = entry.bundle + (entry.fills_bundle ? 1 : 0); }
    void take_up_to(const Entry &entry) { taken = entry.bundle; }
    void take_all() { taken = made; }
};

// Every instruction from the splitting of its line to its commit. It stays in one place, and each
// stage keeps the number of the next one that it will take.
struct Pipeline {
    static constexpr uint32_t bundles_before_decode = 3, bundles_before_execute = 7;

    Pipeline(size_t most_issued, unsigned width)
        : entries(most_issued +
                  size_t{3} * (bundles_before_decode + bundles_before_execute) * width)
    {
    }

    Circle<Entry> entries;
    uint64_t to_commit = 1, to_issue = 1, to_decode = 1, end = 1;
    BundleQueue split{bundles_before_decode}, decoded{bundles_before_execute};
};

} // namespace rvmod::minor
