#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "os/process.hpp"

namespace rvmod {

struct FileNode {
    enum Kind : uint8_t { Regular, Directory, Null, Zero, Random, Output, Errors } kind;
    uint64_t number; // stands for the inode's
    std::string bytes{};
    uint64_t size_on_host = 0;
    std::string unread{}; // the host's file, until its bytes are needed
    bool changed = false;

    uint64_t size() const { return unread.empty() ? bytes.size() : size_on_host; }
};

// The host's files as the program sees them. Its changes stay in memory, so it harms nothing and
// every run starts from the same files. Paths are absolute and normal.
class FileTree {
  public:
    using Node = std::shared_ptr<FileNode>;

    explicit FileTree(const Process &process);

    // The path that `name` leads to from another, or from nowhere if it is absolute.
    std::string step(const std::string &from, const std::string &name);
    Node find(const std::string &path); // null if there is none
    Node existing(const std::string &path);
    Node create(const std::string &path, FileNode::Kind kind);
    void remove(const std::string &path, bool is_directory);
    void rename(const std::string &from, const std::string &to);
    std::vector<std::string> list(const std::string &path); // sorted

    const std::string &content(FileNode &node);
    void resize(FileNode &node, uint64_t size);

    // Leaves each file that the program wrote in the scratch folder.
    void save_changes() const;

  private:
    Node make(FileNode::Kind kind);
    Node from_host(const std::string &path);
    void require_parent(const std::string &path);
    void hold(uint64_t bytes);
    void note(const char *list, const std::string &path) const;

    const Process &process;
    std::map<std::string, Node> known; // null where there is no file
    std::set<std::string> nearby;      // outside the folder, but named from it: they move with it
    uint64_t nodes_made = 0, bytes_held = 0;
};

} // namespace rvmod
