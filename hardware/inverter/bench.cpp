// Plays the host: bench BEATS MOST_CYCLES STALL_SEED [WAVEFORM]
//
// Each line of BEATS is an action, a channel, an address and a word, in hexadecimal. Each run
// prints a line: its cycles, its flag and its output words. The cycles are those from the beat
// that starts the run to the first valid output. With a seed other than 0, both ports stall at
// random, and the input port offers a harmful beat whenever the circuit is not ready.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "Vtop.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

struct Beat {
    uint64_t action = 0, channel = 0, address = 0, word = 0;
};

class Host {
  public:
    Host(VerilatedContext &context, uint64_t most_cycles, uint64_t stall_seed,
         [[maybe_unused]] const std::string &waveform)
        : circuit(&context), most_cycles(most_cycles), stalls(stall_seed != 0), random(stall_seed)
    {
#if VM_TRACE
        circuit.trace(&trace, 99);
        trace.open(waveform.c_str());
        if (!trace.isOpen())
            throw std::runtime_error("cannot write " + waveform);
#endif
        circuit.in_valid = circuit.out_ready = 0;
        circuit.rst = 1;
        tick();
        circuit.rst = 0;
    }

    void send(const Beat &beat)
    {
        offer(beat);
        for (circuit.in_valid = 0; stalled();)
            tick();
        if (!circuit.in_ready)
            throw std::runtime_error("the idle circuit is not ready");
        circuit.in_valid = 1;
        tick();
        if (!circuit.in_ready)
            receive();
    }

  private:
    void receive()
    {
        offer({}); // taken by mistake, this would spoil the word that must hold zero
        circuit.in_word = 1;
        circuit.in_valid = stalls;
        uint64_t cycles = 1;
        for (; !circuit.out_valid; cycles++) {
            if (cycles > most_cycles)
                throw std::runtime_error("no result after " + std::to_string(cycles) + " cycles");
            tick();
        }
        std::cout << cycles << ' ' << int{circuit.no_inverse};
        for (uint64_t waited = 0; circuit.out_valid; waited++) {
            if (waited > most_cycles)
                throw std::runtime_error("the output does not end");
            circuit.out_ready = !stalled();
            if (circuit.out_ready)
                std::cout << ' ' << circuit.result;
            tick();
        }
        std::cout << '\n';
    }

    void offer(const Beat &beat)
    {
        circuit.in_action = beat.action;
        circuit.in_channel = beat.channel;
        circuit.in_address = beat.address;
        circuit.in_word = beat.word;
    }

    bool stalled() { return stalls && random() % 3 == 0; }

    void tick()
    {
        for (const int level : {0, 1}) {
            circuit.clk = level;
            circuit.eval();
#if VM_TRACE
            trace.dump(half_cycles++);
#endif
        }
    }

    Vtop circuit;
#if VM_TRACE
    VerilatedVcdC trace;
    uint64_t half_cycles = 0;
#endif
    uint64_t most_cycles;
    bool stalls;
    std::mt19937_64 random;
};

} // namespace

int main(int argc, char **argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const uint64_t stall_seed = std::stoull(arguments.at(2));
    VerilatedContext context;
    context.randReset(2); // registers and memories start at random
    context.randSeed(static_cast<int>(stall_seed) + 1);
    context.traceEverOn(VM_TRACE);
    Host host(context, std::stoull(arguments.at(1)), stall_seed,
              arguments.size() > 3 ? arguments[3] : "");

    std::ifstream beats(arguments.at(0));
    for (Beat beat; beats >> std::hex >> beat.action >> beat.channel >> beat.address >> beat.word;)
        host.send(beat);
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
