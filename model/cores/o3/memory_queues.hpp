#pragma once

#include "cores/o3/scheduler.hpp"
#include "memory/memory_system.hpp"
#include "memory/transfer.hpp"

namespace rvmod::o3 {

// The load queue and the store queue, with forwarding and the check for loads that ran too early.
class MemoryQueues {
  public:
    MemoryQueues(Window &window, Scheduler &scheduler, MemorySystem &memory,
                 const Machine &machine);

    int free_loads() const { return loads.free; }
    int free_stores() const { return stores.free; }
    bool has_stores_to_write() const { return unwritten_stores != 0; }

    void add(Entry &entry);
    // Returns whether a store supplied the value; if not, an answer will.
    bool execute_load(Entry &entry, Cycle now);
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
    void write_stores(Cycle now)
    {
        while (sent_stores < committed_stores && !cache_blocked)
            send_next_store(edge_of(now));
    }
    // Returns the load or atomic operation that the answer completes, or null.
    Entry *on_answer(const Reply &answer);
    void on_retry();

    // Set when entries were freed; the core clears it once it has told rename.
    bool changed = false;

  private:
    struct Slot {
        Id id;
        Transfer transfer;
        bool executed, done;
    };

    // A slot keeps its place, which counts from the start of the run.
    struct Queue {
        Circle<Slot> slots;
        int free;
        size_t head = 0, tail = 0;

        explicit Queue(unsigned entries) : slots(entries), free(static_cast<int>(entries)) {}
        bool empty() const { return tail == head; }
        void pop_front()
        {
            head++;
            free++;
        }
        void drop_after(Id id)
        {
            for (; tail != head && slots[tail - 1].id > id; tail--)
                free++;
        }
    };

    // For each block of memory, by a hash, one past the highest place in a queue whose access has
    // touched it. Most searches of the queues end here. It may overstate, but never understates.
    class Reach {
      public:
        explicit Reach(unsigned block_bytes) : shift(__builtin_ctz(block_bytes)) {}

        void note(const Transfer &access, size_t place)
        {
            uint64_t block = access.begin() >> shift;
            do
                ends[block % ends.size()] = std::max(ends[block % ends.size()], place + 1);
            while (block++ != (access.end() - 1) >> shift);
        }
        size_t end_for(const Transfer &access) const
        {
            size_t end = 0;
            uint64_t block = access.begin() >> shift;
            do
                end = std::max(end, ends[block % ends.size()]);
            while (block++ != (access.end() - 1) >> shift);
            return end;
        }

      private:
        unsigned shift;
        std::array<size_t, 256> ends{};
    };

    const Slot *youngest_overlap(const Entry &load, const Transfer &wanted) const;
    void wait_for_write(Entry &load, Id store);
    void send_next_store(Moment now);
    void restart(std::vector<Id> &waiting);

    Window &window;
    Scheduler &scheduler;
    MemorySystem &memory;
    O3Shape shape;
    uint64_t line_bytes;
    Queue loads, stores;
    size_t sent_stores = 0, committed_stores = 0; // places in the queue
    unsigned unwritten_stores = 0;
    std::vector<Id> refused_loads, overlapping_loads;
    Id overlapped_store = 0;
    bool cache_blocked = false;
    Reach load_reach, store_reach;
};

} // namespace rvmod::o3
