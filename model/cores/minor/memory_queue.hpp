#pragma once

#include <optional>

#include "isa/instruction.hpp"
#include "memory/memory_system.hpp"

namespace rvmod::minor {

struct Access {
    uint64_t number = 0; // of the instruction
    uint64_t address = 0;
    uint32_t stream = 0;
    uint8_t size = 0;
    Kind kind = Kind::Load;
    bool skipped = false; // its address is not valid, so it never reaches the cache
    bool sent = false, done = false, missed = false;
};

// Loads and stores between the address unit and the cache: one waiting, a few under way until
// they commit, and the buffer that committed stores drain from.
class MemoryQueue {
  public:
    // The pipeline's current stream, and the number of its oldest instruction.
    struct Context {
        Tick now;
        uint32_t stream;
        uint64_t oldest;
    };

    MemoryQueue(MemorySystem &memory, const MinorShape &shape);

    bool accepts() const { return !waiting; }
    void accept(const Access &access, const Context &context);
    void step(const Context &context)
    {
        if (waiting)
            start_waiting(context);
        if (unsent_stores != 0)
            drain_stores(context.now);
    }
    void on_notice(const Notice &notice);
    bool has_work() const;

    bool can_commit(uint64_t number) const
    {
        if (under_way.empty() || under_way.front().number != number)
            return false;
        const Access &access = under_way.front();
        return access.done || (access.kind == Kind::Store && buffer_has_room());
    }
    bool oldest_missed() const { return under_way.front().missed; }
    void commit();
    void discard();

    // A fence holds back younger accesses from its issue until the stores before it have drained.
    bool buffer_has_room() const { return store_buffer.size() < shape.store_buffer_entries; }
    void commit_fence(uint64_t number);
    void lift_fence(uint64_t number) { fence = number >= fence ? 0 : fence; }
    uint64_t fence = 0;

  private:
    bool can_send() const { return !refused && in_cache < shape.accesses_in_flight; }
    bool send(Access &access, Tick now);
    void start_waiting(const Context &context);
    void move_under_way();
    void drain_stores(Tick now);
    const Access *youngest_overlap(const Access &load) const;

    MemorySystem &memory;
    MinorShape shape;
    std::optional<Access> waiting;
    Ring<Access> under_way, store_buffer;
    unsigned in_cache = 0, stores_under_way = 0, unsent_stores = 0;
    std::optional<uint64_t> refused;
};

} // namespace rvmod::minor
