#pragma once

#include "cores/o3/scheduler.hpp"
#include "memory/memory_system.hpp"

namespace rvmod::o3 {

// The load queue and the store queue, with forwarding and the check for loads that ran too early.
class MemoryQueues {
  public:
    MemoryQueues(Window &window, Scheduler &scheduler, MemorySystem &memory, const O3Shape &shape);

    int free_loads() const { return static_cast<int>(shape.load_entries - loads.size()); }
    int free_stores() const { return static_cast<int>(shape.store_entries - stores.size()); }
    bool has_stores_to_write() const { return unwritten_stores != 0; }

    void add(Entry &entry);
    // Returns whether a store supplied the value; if not, a notice will.
    bool execute_load(const Entry &entry, Cycle now);
    // Returns the oldest younger load that has already read what this store writes, or 0.
    Id execute_store(const Entry &entry);
    // An atomic operation is the oldest instruction, and goes to the cache before it commits.
    void start_atomic()
    {
        committed_stores++;
        unwritten_stores++;
    }
    void commit_through(Id id);
    void squash_after(Id id);
    void write_stores(Tick now)
    {
        while (sent_stores < committed_stores && !cache_blocked && send_next_store(now)) {
        }
    }
    // Returns the load or atomic operation that the notice completes, or 0.
    Id on_notice(const Notice &notice);

    // Set when entries were freed; the core clears it once it has told rename.
    bool changed = false;

  private:
    struct Slot {
        Id id;
        uint64_t address; // physical
        uint8_t size;
        bool executed, done;
    };

    // A slot keeps its place, which counts from the start of the run.
    struct Queue {
        Circle<Slot> slots;
        size_t head = 0, tail = 0;

        size_t size() const { return tail - head; }
        void drop_after(Id id)
        {
            while (tail != head && slots[tail - 1].id > id)
                tail--;
        }
    };

    bool send_next_store(Tick now);
    void restart(std::vector<Id> &waiting);

    Window &window;
    Scheduler &scheduler;
    MemorySystem &memory;
    O3Shape shape;
    Queue loads, stores;
    size_t sent_stores = 0, committed_stores = 0; // places in the queue
    unsigned unwritten_stores = 0;
    std::vector<Id> refused_loads, overlapping_loads;
    Id overlapped_store = 0;
    bool cache_blocked = false;
};

} // namespace rvmod::o3
