#pragma once

#include <array>
#include <vector>

#include "memory/second_level.hpp"
#include "ring.hpp"

namespace rvmod {

enum Port : uint8_t { instruction_port, data_port };

// What a cache tells the core: an access is done, or a refused one may be tried again.
struct Notice {
    Tick when;
    uint64_t token;
    Port port;
    bool is_retry, missed;
};

// Both L1 caches with their MSHRs, and the bus that joins them to the L2.
class MemorySystem {
  public:
    explicit MemorySystem(const Machine &machine);

    // False if the cache is blocked; a retry notice then follows.
    bool request(Port port, uint64_t address, bool write, uint64_t token, Tick now);

    // Takes the next notice that is due by `now`, if there is one.
    bool poll(Tick now, Notice &notice) { return next_event() <= now && advance(now, notice); }

    Tick next_event() const { return events.empty() ? never : events.front().when; }

  private:
    enum class Step : uint8_t {
        SendMiss,
        SendClean,
        SendDirty,
        SendLine,
        Fill,
        Hit,
        LateAnswer,
        Retry
    };

    struct Event {
        Tick when;
        uint64_t subject; // a token for an answer, else a line
        Step step;
        Port port;

        bool operator<(const Event &other) const { return when < other.when; }
    };
    struct Waiter {
        uint64_t token, address;
    };
    struct Mshr {
        uint64_t line = 0;
        bool dirty = false;
        std::vector<Waiter> waiters; // none while the MSHR is free
    };
    struct Cache {
        Cache(const CacheShape &cache_shape, unsigned line_bytes);
        Mshr *mshr_for(uint64_t line);
        bool exhausted() const;

        CacheShape shape;
        TagArray tags;
        std::vector<Mshr> mshrs;
        bool blocked = false, owes_retry = false;
        Tick last_answer = 0, line_bus_free = 0;
    };

    bool advance(Tick now, Notice &notice);
    void send_down(const Event &event);
    void fill(const Event &event);
    void postpone(Event event, Tick until);

    unsigned line_shift;
    Cycle line_transfer;
    std::array<Cache, 2> caches;
    SecondLevel second_level;
    Ring<Event> events;
    Tick request_bus_free = 0;
};

} // namespace rvmod
