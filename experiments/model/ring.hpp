#pragma once

#include <cassert>
#include <cstddef>
#include <vector>

namespace rvmod {

inline size_t power_of_two_at_least(size_t least)
{
    size_t size = 1;
    while (size < least)
        size *= 2;
    return size;
}

// A queue of fixed capacity, indexed from its oldest element.
template <typename T> class Ring {
  public:
    explicit Ring(size_t capacity) : slots(power_of_two_at_least(capacity)), mask(slots.size() - 1)
    {
    }

    size_t size() const { return tail - head; }
    bool empty() const { return tail == head; }
    bool full() const { return size() > mask; }
    T &operator[](size_t index) { return slots[(head + index) & mask]; }
    const T &operator[](size_t index) const { return slots[(head + index) & mask]; }
    T &front() { return slots[head & mask]; }
    const T &front() const { return slots[head & mask]; }
    T &back() { return slots[(tail - 1) & mask]; }

    // The new last element, still holding whatever its slot held before.
    T &extend()
    {
        assert(!full());
        return slots[tail++ & mask];
    }
    void push(const T &value) { extend() = value; }
    void pop_front() { head++; }
    void pop_back() { tail--; }
    void truncate(size_t kept) { tail = head + kept; }
    void clear() { head = tail; }

    // Keeps the queue in ascending order; equal elements stay in order of arrival.
    void insert_sorted(const T &value)
    {
        size_t place = size();
        extend();
        for (; place > 0 && value < (*this)[place - 1]; place--)
            (*this)[place] = (*this)[place - 1];
        (*this)[place] = value;
    }

    void erase(size_t index)
    {
        for (; index > 0; index--)
            (*this)[index] = (*this)[index - 1];
        head++;
    }

  private:
    std::vector<T> slots;
    size_t mask;
    size_t head = 0, tail = 0;
};

} // namespace rvmod
