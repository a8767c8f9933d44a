#pragma once

#include <algorithm>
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
    bool request(Port port, uint64_t address, bool write, uint64_t token, Tick now)
    {
        Cache &cache = caches[port];
        if (cache.blocked || cache.owes_retry) {
            cache.owes_retry = true;
            return false;
        }
        TagArray::Way *way = cache.tags.touch(address >> line_shift, now);
        if (way == nullptr) {
            miss(port, {token, address}, write, now);
            return true;
        }
        way->dirty = way->dirty || write;
        const Cycle latency =
            write ? cache.shape.tag_latency : way->hit_latency(now, cache.read_latency);
        schedule({edge_after(now, latency), token, Step::Hit, port});
        return true;
    }

    // Takes the next notice that is due by `now`, if there is one.
    [[gnu::always_inline]] bool poll(Tick now, Notice &notice)
    {
        while (first_due <= now) {
            const Event event = events.front();
            events.pop_front();
            first_due = events.empty() ? never : events.front().when;
            if (event.step >= Step::Hit ? answer(event, now, notice) : advance(event, notice))
                return true;
        }
        return false;
    }

    Tick next_event() const { return first_due; }

  private:
    enum class Step : uint8_t {
        SendMiss,
        SendClean,
        SendDirty,
        SendLine,
        Fill,
        Retry,
        Hit,
        LateAnswer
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
        Cycle read_latency;
        TagArray tags;
        std::vector<Mshr> mshrs;
        bool blocked = false, owes_retry = false;
        Tick last_answer = 0, line_bus_free = 0;
    };

    void schedule(const Event &event)
    {
        events.insert_sorted(event);
        first_due = std::min(first_due, event.when);
    }

    // A port passes one answer a tick.
    bool answer(const Event &event, Tick now, Notice &notice)
    {
        Tick &last = caches[event.port].last_answer;
        if (event.when <= last && last >= now) {
            postpone(event, last + 1);
            return false;
        }
        last = std::max(event.when, last + 1);
        notice = {last, event.subject, event.port, false, event.step == Step::LateAnswer};
        return true;
    }

    void miss(Port port, const Waiter &waiter, bool write, Tick now);
    bool advance(const Event &event, Notice &notice);
    void send_down(const Event &event);
    void fill(const Event &event);
    void postpone(Event event, Tick until);

    unsigned line_shift;
    Cycle line_transfer;
    std::array<Cache, 2> caches;
    SecondLevel second_level;
    Ring<Event> events;
    Tick first_due = never, request_bus_free = 0;
};

} // namespace rvmod
