// Runs one program on one core. The arguments are key=value pairs: the machine's values, and
// core, program, instructions (a library), instruction_units, max_cycles and summary (a file).
// With explain=1 the summary says where the cycles went; trace and trace_length ask for a timeline.
// The program's output passes through; how it ended goes to the summary file.
#include <dlfcn.h>

#include <fstream>
#include <iostream>

#include "cores/core.hpp"

namespace rvmod {

namespace {

std::vector<AddedInstruction> load_added(const Settings &settings, const Machine &machine)
{
    const std::string &path = settings.text("instructions");
    void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto *table = static_cast<const rvmod_instruction_table *>(
        library != nullptr ? dlsym(library, RVMOD_TABLE_SYMBOL) : nullptr);
    const std::vector<std::string> units = settings.list("instruction_units");
    if (table == nullptr || table->version != RVMOD_TABLE_VERSION || table->count != units.size())
        throw BadInput(path + " does not hold the expected instruction table");
    std::vector<AddedInstruction> added;
    for (size_t i = 0; i < units.size(); i++)
        added.push_back({&table->instructions[i], machine.unit_named(units[i])});
    return added;
}

void simulate(const Settings &settings)
{
    const Machine machine(settings);
    const std::string &core = settings.text("core");
    if (core != "minor" && core != "o3")
        throw BadInput("unknown core " + core);
    Hart hart(read_file(settings.text("program")), settings, load_added(settings, machine));
    const Cycle limit = settings.positive("max_cycles");
    std::ofstream trace;
    std::optional<Explainer> explainer;
    if (settings.has("trace")) {
        trace.open(settings.text("trace"));
        explainer.emplace(machine, &trace, settings.positive("trace_length"));
    } else if (settings.has("explain")) {
        explainer.emplace(machine, nullptr, 0);
    }
    const auto run = core == "minor" ? run_on_minor : run_on_o3;
    const Cycle cycles = run(hart, machine, limit, explainer ? &*explainer : nullptr);
    if (trace.is_open() && !trace.flush())
        throw ProgramFault("cannot write the trace");

    std::ofstream summary(settings.text("summary"));
    summary << R"({"cycles":)" << cycles << R"(,"instructions":)" << hart.retired;
    hart.write_summary(summary);
    if (explainer) {
        summary << R"(,"explanation":)";
        explainer->write_json(summary, cycles);
    }
    summary << "}\n";
    if (!summary.flush())
        throw ProgramFault("cannot write " + settings.text("summary"));
}

} // namespace

} // namespace rvmod

int main(int count, char **arguments)
{
    try {
        rvmod::simulate(rvmod::Settings({arguments + 1, arguments + count}));
        return 0;
    } catch (const rvmod::BadInput &error) {
        std::cerr << "model: " << error.what() << '\n';
        return 2;
    } catch (const std::exception &error) {
        std::cerr << "model: " << error.what() << '\n';
        return 1;
    }
}
