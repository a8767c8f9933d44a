// Drives any unit through its handshake, and compares each result with the expected one.
//
//   bench FILE steady    offers and takes at every cycle, and prints the timing that it saw
//   bench FILE stalled   also leaves gaps and refuses results, at random
//
// FILE holds a row of 64-bit words for each case: the inputs, then the outputs, in the order of
// the generated ports.h. The exit status is 1 after a line that names the first failing case.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <fstream>
#include <random>
#include <string_view>
#include <vector>

#include "Vtop.h"
#include "ports.h"

namespace {

struct Case {
    Inputs inputs;
    Outputs expected;
};

constexpr uint64_t patience = 2000; // cycles without a result, after which a unit has hung

std::vector<Case> read_cases(const char *name)
{
    std::ifstream file(name, std::ios::binary);
    std::vector<Case> cases;
    for (Case each{}; file.read(reinterpret_cast<char *>(&each), sizeof each);)
        cases.push_back(each);
    return cases;
}

void tick(Vtop &unit)
{
    unit.clk = 1;
    unit.eval();
    unit.clk = 0;
}

int fail(size_t index, const char *how, const Outputs &outputs)
{
    std::printf("%zu %s", index, how);
    for (const uint64_t word : outputs)
        std::printf(" %llu", static_cast<unsigned long long>(word));
    std::printf("\n");
    return 1;
}

int drive(Vtop &unit, const std::vector<Case> &cases, bool stalled)
{
    std::mt19937_64 random(cases.size());
    std::deque<uint64_t> entered;
    size_t offered = 0, checked = 0;
    uint64_t last_result = 0, least_delay = UINT64_MAX, most_delay = 0, most_gap = 0;
    bool offering = false, waiting = false;
    for (uint64_t cycle = 0; checked < cases.size(); cycle++) {
        // Spells of heavy stalling alternate with light ones, so the pipeline both fills and
        // drains.
        const uint64_t odds = cycle / 64 % 4 == 0 ? 2 : 16;
        const auto pauses = [&] { return stalled && random() % odds == 0; };
        offering = offered < cases.size() && (offering || !pauses());
        unit.in_valid = offering;
        unit.out_ready = !pauses();
        apply(unit, cases[offering ? offered : random() % cases.size()].inputs);
        unit.eval();

        if (waiting && !unit.out_valid)
            return fail(checked, "withdrawn", sample(unit));
        if (unit.out_valid && entered.empty())
            return fail(checked, "unasked", sample(unit));
        if (unit.out_valid && sample(unit) != cases[checked].expected)
            return fail(checked, "wrong", sample(unit));
        if (cycle - last_result > patience)
            return fail(checked, "missing", sample(unit));
        waiting = unit.out_valid && !unit.out_ready;
        if (unit.out_valid && unit.out_ready) {
            least_delay = std::min(least_delay, cycle - entered.front());
            most_delay = std::max(most_delay, cycle - entered.front());
            most_gap = std::max(most_gap, checked == 0 ? 0 : cycle - last_result);
            entered.pop_front();
            last_result = cycle;
            checked++;
        }
        if (offering && unit.in_ready) {
            entered.push_back(cycle);
            offered++;
            offering = false;
        }
        tick(unit);
    }
    for (const uint64_t figure : {uint64_t{checked}, least_delay, most_delay, most_gap})
        std::printf("%llu ", static_cast<unsigned long long>(figure));
    return 0;
}

} // namespace

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    VerilatedContext context;
    context.threads(1);
    context.randSeed(1);
    context.randReset(2); // registers start with noise, so a missing reset shows
    Vtop unit(&context);
    unit.clk = 0;
    unit.rst = 1;
    unit.eval();
    tick(unit);
    unit.rst = 0;
    return drive(unit, read_cases(arguments[1]), std::string_view(arguments[2]) == "stalled");
}
