// Starts and ends a program on Spike, and answers a Linux program's system calls. It is both an
// extension, for the instructions, and a device, which reaches memory and sees time pass.
//
//   $RVMOD_SPIKE_START   numbers, in the order of the fields of Start
//   $RVMOD_SYSTEM_CALLS  the library of model/os; without it the program is bare metal
//   $RVMOD_SPIKE_FOLDER  holds `process`, and receives `ending.json` and Spike's own `log`
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>

#include "abstract_device.h"
#include "extension.h"
#include "mmu.h"
#include "sim.h"
#include "trap.h"

#include "rvmod/system_calls.hpp"

namespace hosting {

std::string variable(const char *name)
{
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

struct Start {
    Start()
    {
        std::istringstream(variable("RVMOD_SPIKE_START")) >> gate >> limit >> entry.address >>
            entry.header_table >> entry.header_count >> lowest >> lowest_writable >>
            layout.heap_begin >> layout.mappings_begin >> layout.mappings_end >> stack_top;
    }

    // Spike begins at the gate, and traps go just past it. It holds zeros, which are illegal
    // everywhere else.
    reg_t gate = 0, limit = 0;
    rvmod::Entry entry{};
    reg_t lowest = 0, lowest_writable = 0;
    rvmod::Layout layout{};
    reg_t stack_top = 0;
};

constexpr reg_t trap_offset = 4;
const Start start;
const std::string folder = variable("RVMOD_SPIKE_FOLDER");
const std::string library = variable("RVMOD_SYSTEM_CALLS");

// Standard error is the program's alone, so Spike's own words go to a file.
int keep_errors_apart()
{
    const int errors = dup(STDERR_FILENO);
    if (!folder.empty())
        dup2(open((folder + "/log").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    return errors;
}
const int program_errors = keep_errors_apart();

void write_ending(const std::string &members)
{
    if (!folder.empty())
        std::ofstream(folder + "/ending.json") << '{' << members << '}';
}

[[noreturn]] void end(const std::string &members, int status = 1)
{
    write_ending(members);
    std::exit(status);
}

std::string member(const char *name, reg_t value)
{
    return '"' + std::string(name) + "\":" + std::to_string(value);
}

class Host : public abstract_device_t, private rvmod::Guest {
  public:
    explicit Host(sim_t &simulator) : sim(simulator) {}
    Host(const Host &) = delete;
    Host &operator=(const Host &) = delete;

    // Spike comes this far only when a bare-metal program has written to `tohost`.
    ~Host() override
    {
        write_ending(member("exit_status", static_cast<unsigned>(sim.exit_code())));
    }

    bool load(reg_t /*offset*/, size_t length, uint8_t *bytes) override
    {
        std::fill_n(bytes, length, 0);
        return true;
    }
    bool store(reg_t /*offset*/, size_t /*length*/, const uint8_t * /*bytes*/) override
    {
        return false;
    }
    // Before 2025 this overrides nothing.
    // NOLINTNEXTLINE(modernize-use-override,clang-diagnostic-inconsistent-missing-override)
    reg_t size() { return PGSIZE; }

    // Bare metal may write its counters, and Spike notices `tohost` only between two ticks.
    void tick(reg_t /*time*/) override
    {
        const state_t &state = *sim.get_core(0)->get_state();
        ticks++;
        const bool is_late = calls ? state.minstret->read() > start.limit
                                   : ticks > start.limit / sim_t::INTERLEAVE + 2;
        if (is_late && state.pc != start.gate + trap_offset)
            stop_at_limit(state.pc);
    }

    reg_t begin(processor_t &hart)
    {
        hart.put_csr(CSR_MTVEC, start.gate + trap_offset);
        if (!library.empty())
            begin_linux(hart);
        return start.entry.address;
    }

    reg_t system_call(processor_t &hart, reg_t pc)
    {
        state_t &state = *hart.get_state();
        const reg_t retired = state.minstret->read();
        if (retired > start.limit)
            stop_at_limit(pc);
        std::array<uint64_t, 6> arguments{};
        for (size_t i = 0; i < arguments.size(); i++)
            arguments[i] = state.XPR[first_argument + i];
        const rvmod::Answer answer =
            calls->call(state.XPR[call_number], arguments.data(), pc, retired);
        if (answer.kind == rvmod::Answer::Exits)
            end(member("exit_status", answer.value) + ',' + member("instructions", retired + 1),
                static_cast<int>(answer.value));
        if (answer.kind == rvmod::Answer::Stops) {
            std::ostringstream quoted;
            quoted << std::quoted(answer.message);
            end("\"message\":" + quoted.str());
        }
        state.XPR.write(first_argument, answer.value);
        hart.get_mmu()->flush_icache(); // the call may have been for that
        return pc + 4;
    }

  private:
    static constexpr size_t stack_pointer = 2, first_argument = 10, call_number = 17;

    [[noreturn]] static void stop_at_limit(reg_t pc) { end(member("limit_at", pc)); }

    void begin_linux(processor_t &hart)
    {
        void *loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
        auto *open_calls = reinterpret_cast<rvmod::OpenSystemCalls *>(
            loaded != nullptr ? dlsym(loaded, rvmod::open_system_calls_symbol) : nullptr);
        if (open_calls == nullptr)
            end(R"("message":"the library of system calls does not load")");
        const std::string process = folder + "/process";
        calls.reset(open_calls(*this, start.layout, folder.empty() ? nullptr : process.c_str(),
                               STDOUT_FILENO, program_errors));
        state_t &state = *hart.get_state();
        for (size_t number = 1; number < NXPR; number++)
            state.XPR.write(number, 0);
        state.XPR.write(stack_pointer, calls->build_stack(start.stack_top, start.entry));

        // Nothing lies below the program, and its code cannot be written.
        hart.put_csr(CSR_PMPADDR0, start.lowest >> PMP_SHIFT);
        hart.put_csr(CSR_PMPADDR1, start.lowest_writable >> PMP_SHIFT);
        hart.put_csr(CSR_PMPADDR2, (start.stack_top + 1) >> PMP_SHIFT);
        constexpr reg_t code = PMP_TOR | PMP_R | PMP_X;
        hart.put_csr(CSR_PMPCFG0, code << 8U | (code | PMP_W) << 16U);
        hart.put_csr(CSR_MSTATUS, MSTATUS_FS | MSTATUS_VS);
        for (const int counters : {CSR_MCOUNTEREN, CSR_SCOUNTEREN})
            hart.put_csr(counters, ~reg_t{0});
        for (const int counter : {CSR_MINSTRET, CSR_MCYCLE})
            hart.put_csr(counter, 0);
        hart.set_privilege(PRV_U, false);
    }

    // Calls `visit(bytes, done, count)` for each page of a range.
    template <typename Visit> bool each_page(uint64_t address, uint64_t size, Visit visit)
    {
        for (uint64_t done = 0, count = 0; done < size; done += count) {
            char *bytes = static_cast<simif_t &>(sim).addr_to_mem(address + done);
            if (bytes == nullptr)
                return false;
            count = std::min(size - done, PGSIZE - (address + done) % PGSIZE);
            visit(bytes, done, count);
        }
        return true;
    }

    bool read(uint64_t address, void *out, uint64_t size) override
    {
        return each_page(address, size, [&](const char *bytes, uint64_t done, uint64_t count) {
            std::memcpy(static_cast<char *>(out) + done, bytes, count);
        });
    }

    bool write(uint64_t address, const void *in, uint64_t size) override
    {
        return each_page(address, size, [&](char *bytes, uint64_t done, uint64_t count) {
            std::memcpy(bytes, static_cast<const char *>(in) + done, count);
        });
    }

    // Spike's memory is all there from the start, and holds zeros until it has been used.
    void reserve(uint64_t begin, uint64_t size) override
    {
        uint64_t &used_below = begin < start.layout.mappings_begin ? heap_used : mappings_used;
        each_page(begin, std::clamp(used_below, begin, begin + size) - begin,
                  [](char *bytes, uint64_t, uint64_t count) { std::memset(bytes, 0, count); });
        used_below = std::max(used_below, begin + size);
    }
    void release(uint64_t /*begin*/, uint64_t /*size*/) override {}

    sim_t &sim;
    std::unique_ptr<rvmod::SystemCalls> calls;
    uint64_t ticks = 0, heap_used = 0, mappings_used = 0;
};

Host *host = nullptr;

// Returned in place of an address, these ask Spike to bring its counters up to date: before it
// comes to the instruction again, or before it goes on.
constexpr reg_t serialize_before = 3, serialize_after = 5;

template <typename Step> reg_t serialized(processor_t &hart, Step next_pc)
{
    state_t &state = *hart.get_state();
    if (!std::exchange(state.serialized, false))
        return serialize_before;
    state.pc = next_pc();
    return serialize_after;
}

reg_t at_ecall(processor_t *hart, insn_t /*instruction*/, reg_t pc)
{
    return serialized(*hart, [&] { return host->system_call(*hart, pc); });
}

reg_t at_zeros(processor_t *hart, insn_t instruction, reg_t pc)
{
    if (pc == start.gate)
        return serialized(*hart, [&] { return host->begin(*hart); });
    const state_t &state = *hart->get_state();
    if (pc == start.gate + trap_offset)
        end(member("trap", state.mcause->read()) + ',' + member("pc", state.mepc->read()) + ',' +
            member("value", state.mtval->read()));
    throw trap_illegal_instruction(instruction.bits());
}

std::vector<insn_desc_t> descriptors()
{
    const auto for_every_mode = [](reg_t match, reg_t mask, insn_func_t run) {
        return insn_desc_t{match, mask, run, run, run, run, run, run, run, run};
    };
    std::vector<insn_desc_t> all = {for_every_mode(0, 0xffff, at_zeros)};
    if (!library.empty())
        all.push_back(for_every_mode(MATCH_ECALL, MASK_ECALL, at_ecall));
    return all;
}

// These methods gained arguments in 2024 and 2025. Each is here in both forms, so neither says
// `override`.
// NOLINTBEGIN(modernize-use-override,readability-convert-member-functions-to-static)
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
struct Extension : extension_t {
    const char *name() { return "hosting"; }
    const char *name() const { return "hosting"; }
    std::vector<insn_desc_t> get_instructions() { return descriptors(); }
    std::vector<insn_desc_t> get_instructions(const processor_t & /*hart*/)
    {
        return descriptors();
    }
    std::vector<disasm_insn_t *> get_disasms() { return {}; }
    std::vector<disasm_insn_t *> get_disasms(const processor_t * /*hart*/) { return {}; }
};

struct Factory : device_factory_t {
    using Arguments = std::vector<std::string>;

    Factory() { mmio_device_map().emplace("hosting", this); }
    abstract_device_t *parse_from_fdt(const void * /*tree*/, const sim_t *sim, reg_t *base,
                                      const Arguments & /*arguments*/) const
    {
        *base = start.gate;
        return host = new Host(*const_cast<sim_t *>(sim));
    }
    std::string generate_dts(const sim_t * /*sim*/) const { return ""; }
    std::string generate_dts(const sim_t * /*sim*/, const Arguments & /*arguments*/) const
    {
        return "";
    }
};
// NOLINTEND(modernize-use-override,readability-convert-member-functions-to-static)

const Factory factory;

} // namespace hosting

REGISTER_EXTENSION(hosting, []() { return new hosting::Extension; })
