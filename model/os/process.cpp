#include "os/process.hpp"

#include <fstream>
#include <map>

#include "error.hpp"

namespace rvmod {

Process Process::read(const std::string &path)
{
    std::ifstream stream(path, std::ios::binary);
    if (!stream)
        throw BadInput("cannot read " + path);
    Process process;
    std::map<std::string, std::string> values;
    for (std::string key, value;
         std::getline(stream, key, '=') && std::getline(stream, value, '\0');) {
        if (key == "argument")
            process.arguments.push_back(value);
        values[key] = value;
    }
    process.input = values.at("input");
    process.folder = values.at("folder");
    process.scratch = values.at("scratch");
    process.clock_mhz = std::stoull(values.at("clock_mhz"));
    process.most_output = std::stoull(values.at("most_output"));
    process.most_memory = std::stoull(values.at("most_memory"));
    process.most_file_bytes = std::stoull(values.at("most_file_bytes"));
    return process;
}

} // namespace rvmod
