#include "os/file_tree.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "error.hpp"

namespace rvmod {

namespace {

constexpr size_t most_paths = 20000;

bool is_under(const std::string &path, const std::string &folder)
{
    return path.rfind(folder == "/" ? folder : folder + '/', 0) == 0 && path != folder;
}

} // namespace

FileTree::FileTree(const Process &started) : process(started)
{
    const std::map<std::string, FileNode::Kind> fixed = {
        {"/", FileNode::Directory},        {"/tmp", FileNode::Directory},
        {"/dev", FileNode::Directory},     {"/dev/null", FileNode::Null},
        {"/dev/zero", FileNode::Zero},     {"/dev/urandom", FileNode::Random},
        {"/dev/random", FileNode::Random}, {"/dev/stdin", FileNode::Regular},
        {"/dev/stdout", FileNode::Output}, {"/dev/stderr", FileNode::Errors}};
    for (const auto &[path, kind] : fixed)
        known[path] = make(kind);
    if (!process.input.empty()) {
        FileNode &input = *known["/dev/stdin"];
        input.size_on_host = std::filesystem::file_size(process.input);
        input.unread = process.input;
    }
}

FileTree::Node FileTree::make(FileNode::Kind kind)
{
    return std::make_shared<FileNode>(FileNode{kind, ++nodes_made});
}

void FileTree::note(const char *list, const std::string &path) const
{
    std::ofstream file(process.scratch + '/' + list, std::ios::app | std::ios::binary);
    if (!(file << path << '\0' << std::flush))
        throw ProgramFault("cannot write in " + process.scratch);
}

std::string FileTree::step(const std::string &from, const std::string &name)
{
    const auto is_inside = [&](const std::string &path) {
        return !process.folder.empty() &&
               (path == process.folder || is_under(path, process.folder));
    };
    const std::filesystem::path whole = (std::filesystem::path(from) / name).lexically_normal();
    std::string path = whole.has_filename() ? whole : whole.parent_path();
    const bool starts_near = is_inside(from) || nearby.count(from) != 0 ||
                             (from.empty() && is_inside(name)); // as getcwd gave it
    if (starts_near && !is_inside(path) && nearby.size() < 2 * most_paths)
        nearby.insert(path);
    return path;
}

FileTree::Node FileTree::from_host(const std::string &path)
{
    // What is in these would tell the program about the host, and differ from run to run.
    for (const char *hidden : {"/dev", "/proc", "/sys"})
        if (process.folder.empty() || (is_under(path, hidden) && !is_under(process.folder, hidden)))
            return nullptr;
    const std::string back = std::filesystem::path(path).lexically_relative(process.folder);
    note("read", nearby.count(path) != 0 ? process.folder + '/' + back : path);
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(path, absent);
    if (is_directory(status))
        return make(FileNode::Directory);
    if (!is_regular_file(status))
        return nullptr;
    Node node = make(FileNode::Regular);
    node->size_on_host = std::filesystem::file_size(path);
    node->unread = path;
    return node;
}

FileTree::Node FileTree::find(const std::string &path)
{
    if (const auto found = known.find(path); found != known.end())
        return found->second;
    if (known.size() >= most_paths)
        throw ProgramFault("the program passed the limit of " + std::to_string(most_paths) +
                           " paths");
    return known[path] = from_host(path);
}

FileTree::Node FileTree::existing(const std::string &path)
{
    Node node = find(path);
    if (!node)
        throw Errno{ENOENT};
    return node;
}

void FileTree::require_parent(const std::string &path)
{
    if (existing(step(path, ".."))->kind != FileNode::Directory)
        throw Errno{ENOTDIR};
}

FileTree::Node FileTree::create(const std::string &path, FileNode::Kind kind)
{
    if (find(path))
        throw Errno{EEXIST};
    require_parent(path);
    const Node &node = known[path] = make(kind);
    node->changed = true;
    return node;
}

void FileTree::remove(const std::string &path, bool is_directory)
{
    if ((existing(path)->kind == FileNode::Directory) != is_directory)
        throw Errno{is_directory ? ENOTDIR : EISDIR};
    if (is_directory && !list(path).empty())
        throw Errno{ENOTEMPTY};
    known[path] = nullptr;
}

void FileTree::rename(const std::string &from, const std::string &to)
{
    const Node node = existing(from);
    const Node replaced = find(to);
    if (node->kind != FileNode::Regular)
        throw Errno{EXDEV}; // as between two file systems
    if (replaced && replaced->kind == FileNode::Directory)
        throw Errno{EISDIR};
    require_parent(to);
    resize(*node, node->size());
    known[from] = nullptr;
    known[to] = node;
}

std::vector<std::string> FileTree::list(const std::string &path)
{
    std::set<std::filesystem::path> candidates;
    std::error_code absent;
    if (from_host(path))
        for (const auto &entry : std::filesystem::directory_iterator(path, absent))
            candidates.insert(step(path, entry.path().filename()));
    for (const auto &[other, node] : known)
        if (is_under(other, path) && std::filesystem::path(other).parent_path() == path)
            candidates.insert(other);
    std::vector<std::string> names;
    for (const std::filesystem::path &candidate : candidates)
        if (find(candidate))
            names.push_back(candidate.filename());
    return names;
}

void FileTree::hold(uint64_t bytes)
{
    if (bytes > process.most_file_bytes - bytes_held)
        throw ProgramFault("the files that the program read and wrote passed the limit of " +
                           mebibytes(process.most_file_bytes));
    bytes_held += bytes;
}

const std::string &FileTree::content(FileNode &node)
{
    if (!node.unread.empty()) {
        std::ifstream stream(node.unread, std::ios::binary);
        if (!stream)
            throw Errno{EACCES};
        hold(node.size_on_host);
        node.bytes.resize(node.size_on_host);
        stream.read(node.bytes.data(), static_cast<std::streamsize>(node.bytes.size()));
        node.bytes.resize(stream.gcount());
        node.unread.clear();
    }
    return node.bytes;
}

void FileTree::resize(FileNode &node, uint64_t size)
{
    if (size == 0)
        node.unread.clear();
    bytes_held -= content(node).size();
    hold(size);
    node.bytes.resize(size);
    if (size < node.bytes.capacity() / 2)
        node.bytes.shrink_to_fit();
    node.changed = true;
}

void FileTree::save_changes() const
{
    size_t number = 0;
    for (const auto &[path, node] : known) {
        if (process.scratch.empty() || !node || !node->changed || node->kind != FileNode::Regular)
            continue;
        std::ofstream file(process.scratch + '/' + std::to_string(number++), std::ios::binary);
        if (!(file << node->bytes << std::flush))
            throw ProgramFault("cannot write in " + process.scratch);
        note("written", path);
    }
}

} // namespace rvmod
