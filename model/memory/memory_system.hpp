#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "memory/second_level.hpp"
#include "ring.hpp"

namespace rvmod {

enum Port : uint8_t { instruction_port, data_port };

// A cache's word that an access is done.
struct Reply {
    Cycle due;
    uint64_t token;
    bool missed;

    bool operator<(const Reply &other) const { return due < other.due; }
};

// Both L1 caches with their MSHRs, and the bus that joins them to the L2.
class MemorySystem {
  public:
    explicit MemorySystem(const Machine &machine);

    // False if the cache is blocked; an invitation to retry then follows.
    [[gnu::always_inline]] bool request(Port port, uint64_t address, bool write, uint64_t token,
                                        Moment now)
    {
        Cache &cache = caches[port];
        if (cache.blocked || cache.owes_retry) {
            cache.owes_retry = true;
            return false;
        }
        TagArray::Way *way = cache.tags.touch(address >> line_shift, now.tick);
        if (way == nullptr) {
            miss(port, {token, address}, write, now.tick);
            return true;
        }
        Cycle latency = cache.read_latency;
        if (write) {
            way->dirty = true;
            latency = cache.shape.tag_latency;
        } else if (way->filled > now.tick) {
            latency = way->hit_latency(now.tick, latency);
        }
        cache.add_answer({now.cycle + latency, token, false});
        return true;
    }

    // Calls listener.on_retry(port, moment) and listener.on_answer(port, answer) for what is due.
    // Returns whether there was an answer.
    template <typename Listener> [[gnu::always_inline]] bool deliver(Cycle now, Listener &listener)
    {
        if (events_due <= now)
            deliver_retries(now, listener);
        const bool fetched = deliver_answers(instruction_port, now, listener);
        return deliver_answers(data_port, now, listener) || fetched;
    }

    // The first cycle in which `deliver` has work, or `never`.
    Cycle next_event() const
    {
        return std::min({events_due, caches[0].first_answer.due, caches[1].first_answer.due});
    }

  private:
    enum class Step : uint8_t { SendMiss, SendClean, SendDirty, SendLine, Fill, Retry };

    struct Event {
        Tick when;
        uint64_t line;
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
        Cache(const CacheShape &cache_shape, const Machine &machine);
        Mshr *mshr_for(uint64_t line);
        bool exhausted() const;
        void add_answer(const Reply &answer)
        {
            if (first_answer.due == never)
                first_answer = answer;
            else
                add_later_answer(answer.due, answer.token, answer.missed);
        }
        void add_later_answer(Cycle due, uint64_t token, bool missed);

        CacheShape shape;
        Cycle read_latency;
        TagArray tags;
        std::vector<Mshr> mshrs;
        bool blocked = false, owes_retry = false;
        Tick line_bus_free = 0;
        Reply first_answer{never, 0, false}; // often the only one
        Ring<Reply> later_answers;
    };

    void schedule(const Event &event)
    {
        events.insert_sorted(event);
        events_due = std::min(events_due, cycles_covering(event.when));
    }

    template <typename Listener>
    [[gnu::noinline]] void deliver_retries(Cycle now, Listener &listener)
    {
        for (Event retry{}; advance_to_retry(now, retry);)
            listener.on_retry(retry.port, Moment{retry.when, now});
    }

    // A port passes one answer on a clock edge. The others come just after, so for the next cycle.
    template <typename Listener>
    [[gnu::always_inline]] bool deliver_answers(Port port, Cycle now, Listener &listener)
    {
        Cache &cache = caches[port];
        Reply &first = cache.first_answer;
        if (first.due > now)
            return false;
        for (bool is_late = true; is_late && first.due <= now;) {
            is_late = first.due < now;
            listener.on_answer(port, first);
            if (cache.later_answers.empty()) {
                first.due = never;
                break;
            }
            first = cache.later_answers.front();
            cache.later_answers.pop_front();
        }
        return true;
    }

    void miss(Port port, const Waiter &waiter, bool write, Tick now);
    bool advance_to_retry(Cycle now, Event &retry);
    void advance(const Event &event);
    void send_down(const Event &event);
    void fill(const Event &event);
    void postpone(Event event, Tick until);

    unsigned line_shift;
    Cycle line_transfer;
    std::array<Cache, 2> caches;
    SecondLevel second_level;
    Ring<Event> events;
    Cycle events_due = never;
    Tick request_bus_free = 0;
};

} // namespace rvmod
