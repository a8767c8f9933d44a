#pragma once

#include <optional>

#include "os/file_tree.hpp"
#include "os/random_bytes.hpp"
#include "os/user_memory.hpp"

namespace rvmod {

// The calls that take a descriptor or a path. `at` is the descriptor of the directory where a
// relative path begins. Each returns the call's result, or throws Errno.
class Files {
  public:
    static constexpr uint64_t working_directory = -100, most_descriptors = 1024;

    Files(const Process &process, UserMemory memory, RandomBytes &random, int output, int errors);

    uint64_t open(uint64_t at, uint64_t path, uint64_t flags);
    uint64_t open_for_newlib(uint64_t path, uint64_t flags);
    uint64_t close(uint64_t descriptor);
    uint64_t duplicate(uint64_t descriptor, uint64_t lowest);
    uint64_t duplicate_onto(uint64_t descriptor, uint64_t other);
    uint64_t control(uint64_t descriptor, uint64_t command, uint64_t argument);
    uint64_t require_open(uint64_t descriptor);

    // With an offset, these leave the file's position alone.
    using Offset = std::optional<uint64_t>;
    uint64_t read(uint64_t descriptor, uint64_t address, uint64_t size, Offset offset = {});
    uint64_t write(uint64_t descriptor, uint64_t address, uint64_t size, Offset offset = {});
    uint64_t transfer_pieces(bool writes, uint64_t descriptor, uint64_t pieces, uint64_t count);
    uint64_t seek(uint64_t descriptor, uint64_t distance, uint64_t origin);
    uint64_t truncate(uint64_t descriptor, uint64_t size);
    uint64_t read_directory(uint64_t descriptor, uint64_t address, uint64_t size);

    uint64_t status(uint64_t descriptor, uint64_t address);
    uint64_t status_at(uint64_t at, uint64_t path, uint64_t address, uint64_t flags);
    uint64_t require_path(uint64_t at, uint64_t path);
    uint64_t make_directory(uint64_t at, uint64_t path);
    uint64_t remove(uint64_t at, uint64_t path, uint64_t flags);
    uint64_t rename(uint64_t at, uint64_t path, uint64_t new_at, uint64_t new_path);
    uint64_t change_directory(uint64_t path);
    uint64_t name_directory(uint64_t address, uint64_t size) const;

    void save_changes() const { tree.save_changes(); }

  private:
    struct Opened {
        FileTree::Node node;
        std::string path;
        uint64_t flags, position = 0;
        std::vector<std::string> entries{}; // of a directory
    };

    const std::shared_ptr<Opened> &opened(uint64_t descriptor) const;
    uint64_t add(const std::shared_ptr<Opened> &file, uint64_t lowest);
    std::string resolve(uint64_t at, uint64_t path);
    uint64_t describe(const FileNode &node, uint64_t address) const;
    void print(int stream, uint64_t address, uint64_t size);

    const Process &process;
    UserMemory memory;
    RandomBytes &random;
    int output, errors;
    FileTree tree;
    std::string directory;
    std::map<uint32_t, std::shared_ptr<Opened>> descriptors;
    uint64_t printed = 0;
};

} // namespace rvmod
