#include "os/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "error.hpp"

namespace rvmod {

namespace {

// RISC-V Linux's numbers, whatever the host's are.
namespace open_flag {
constexpr uint64_t access = 3, read_only = 0, write_only = 1, create = 0x40, exclusive = 0x80,
                   truncate = 0x200, append = 0x400, directory = 0x10000, unnamed = 0x400000;
}

constexpr uint64_t transfer_bytes = 1 << 16;

struct FileStatus {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, padding, size;
    uint32_t block_bytes, more_padding;
    uint64_t blocks;
    std::array<uint64_t, 7> times_and_padding;
};
static_assert(sizeof(FileStatus) == 128);

bool is_stream(const FileNode &node)
{
    return node.kind == FileNode::Output || node.kind == FileNode::Errors;
}

uint32_t file_mode(const FileNode &node)
{
    constexpr uint32_t regular = 0100644, directory = 040755, pipe = 010600, device = 020666;
    if (node.kind == FileNode::Regular || node.kind == FileNode::Directory)
        return node.kind == FileNode::Regular ? regular : directory;
    return is_stream(node) ? pipe : device;
}

} // namespace

Files::Files(const Process &started, UserMemory user, RandomBytes &source, int host_output,
             int host_errors)
    : process(started), memory(user), random(source), output(host_output), errors(host_errors),
      tree(process), directory(process.folder.empty() ? "/" : process.folder)
{
    for (const char *path : {"/dev/stdin", "/dev/stdout", "/dev/stderr"}) {
        const uint64_t flags = descriptors.empty() ? open_flag::read_only : open_flag::write_only;
        add(std::make_shared<Opened>(Opened{tree.existing(path), path, flags}), 0);
    }
}

const std::shared_ptr<Files::Opened> &Files::opened(uint64_t descriptor) const
{
    const auto found = descriptors.find(static_cast<uint32_t>(descriptor));
    if (found == descriptors.end())
        throw Errno{EBADF};
    return found->second;
}

uint64_t Files::add(const std::shared_ptr<Opened> &file, uint64_t lowest)
{
    for (uint64_t descriptor = lowest; descriptor < most_descriptors; descriptor++)
        if (descriptors.try_emplace(descriptor, file).second)
            return descriptor;
    throw Errno{EMFILE};
}

std::string Files::resolve(uint64_t at, uint64_t path)
{
    const std::filesystem::path name = memory.path(path);
    if (name.empty())
        throw Errno{ENOENT};
    if (name.is_absolute())
        return tree.step("", name);
    const bool is_working = static_cast<uint32_t>(at ^ working_directory) == 0;
    return tree.step(is_working ? directory : opened(at)->path, name);
}

uint64_t Files::open(uint64_t at, uint64_t path, uint64_t flags)
{
    if ((flags & open_flag::unnamed) != 0)
        throw Errno{EOPNOTSUPP};
    const std::string name = resolve(at, path);
    const bool writes = (flags & open_flag::access) != open_flag::read_only;
    const bool creates = (flags & open_flag::create) != 0 &&
                         ((flags & open_flag::exclusive) != 0 || !tree.find(name));
    const FileTree::Node node =
        creates ? tree.create(name, FileNode::Regular) : tree.existing(name);
    if (node->kind == FileNode::Directory && writes)
        throw Errno{EISDIR};
    if (node->kind != FileNode::Directory && (flags & open_flag::directory) != 0)
        throw Errno{ENOTDIR};
    if (node->kind == FileNode::Regular && writes && (flags & open_flag::truncate) != 0)
        tree.resize(*node, 0);
    tree.content(*node);
    return add(std::make_shared<Opened>(Opened{node, name, flags}), 0);
}

// Newlib passes its own flags, except in old builds, which pass Linux's.
uint64_t Files::open_for_newlib(uint64_t path, uint64_t flags)
{
    constexpr std::array<std::pair<uint64_t, uint64_t>, 4> meanings = {
        {{0x8, open_flag::append},
         {0x200, open_flag::create},
         {0x400, open_flag::truncate},
         {0x800, open_flag::exclusive}}};
    uint64_t translated = flags & open_flag::access;
    for (const auto &[own, meaning] : meanings)
        translated |= (flags & own) != 0 ? meaning : 0;
    return open(working_directory, path, (flags & open_flag::create) != 0 ? flags : translated);
}

uint64_t Files::require_open(uint64_t descriptor)
{
    opened(descriptor);
    return 0;
}

uint64_t Files::close(uint64_t descriptor)
{
    opened(descriptor);
    descriptors.erase(static_cast<uint32_t>(descriptor));
    return 0;
}

uint64_t Files::duplicate(uint64_t descriptor, uint64_t lowest)
{
    return add(opened(descriptor), lowest);
}

uint64_t Files::duplicate_onto(uint64_t descriptor, uint64_t other)
{
    if (other >= most_descriptors)
        throw Errno{EBADF};
    const std::shared_ptr<Opened> file = opened(descriptor);
    descriptors[other] = file;
    return other;
}

uint64_t Files::control(uint64_t descriptor, uint64_t command, uint64_t argument)
{
    enum : uint64_t { duplicates = 0, gets_flags = 3, sets_flags = 4, duplicates_too = 1030 };
    Opened &file = *opened(descriptor);
    if (command == duplicates || command == duplicates_too)
        return duplicate(descriptor, argument);
    if (command == sets_flags)
        file.flags = (file.flags & ~open_flag::append) | (argument & open_flag::append);
    // Locks and close-on-exec mean nothing to a lone process.
    return command == gets_flags ? file.flags & (open_flag::access | open_flag::append) : 0;
}

uint64_t Files::read(uint64_t descriptor, uint64_t address, uint64_t size, Offset offset)
{
    Opened &file = *opened(descriptor);
    FileNode &node = *file.node;
    if ((file.flags & open_flag::access) == open_flag::write_only)
        throw Errno{EBADF};
    if (node.kind == FileNode::Directory)
        throw Errno{EISDIR};
    if (node.kind == FileNode::Zero || node.kind == FileNode::Random) {
        for (uint64_t i = 0; i < size; i++)
            memory.put(address + i, node.kind == FileNode::Zero ? '\0' : random.next());
        return size;
    }
    const std::string &bytes = tree.content(node);
    const uint64_t first = std::min<uint64_t>(offset.value_or(file.position), bytes.size());
    const uint64_t count = std::min<uint64_t>(size, bytes.size() - first);
    memory.write(address, bytes.data() + first, count);
    file.position += offset ? 0 : count;
    return count;
}

void Files::print(int stream, uint64_t address, uint64_t size)
{
    std::string chunk;
    for (uint64_t done = 0; done < size; done += chunk.size()) {
        chunk.resize(std::min(transfer_bytes, size - done));
        memory.read(address + done, chunk.data(), chunk.size());
        if ((printed += chunk.size()) > process.most_output)
            throw ProgramFault("the program's output passed the limit of " +
                               mebibytes(process.most_output));
        for (size_t sent = 0; sent < chunk.size();) {
            const ssize_t count = ::write(stream, chunk.data() + sent, chunk.size() - sent);
            if (count < 0 && errno != EINTR)
                throw ProgramFault("the program's output cannot be written");
            sent += std::max<ssize_t>(count, 0);
        }
    }
}

uint64_t Files::write(uint64_t descriptor, uint64_t address, uint64_t size, Offset offset)
{
    Opened &file = *opened(descriptor);
    FileNode &node = *file.node;
    if ((file.flags & open_flag::access) == open_flag::read_only)
        throw Errno{EBADF};
    if (is_stream(node))
        print(node.kind == FileNode::Output ? output : errors, address, size);
    if (node.kind != FileNode::Regular || size == 0)
        return size;
    const bool appends = (file.flags & open_flag::append) != 0;
    const uint64_t first = appends ? node.size() : offset.value_or(file.position);
    if (static_cast<int64_t>(first | size) < 0)
        throw Errno{EINVAL};
    memory.get<char>(address + size - 1); // a bad buffer must not lengthen the file
    tree.resize(node, std::max(node.size(), first + size));
    memory.read(address, node.bytes.data() + first, size);
    if (!offset)
        file.position = first + size;
    return size;
}

uint64_t Files::transfer_pieces(bool writes, uint64_t descriptor, uint64_t pieces, uint64_t count)
{
    constexpr uint64_t most_pieces = 1024;
    if (count > most_pieces)
        throw Errno{EINVAL};
    uint64_t total = 0;
    for (uint64_t i = 0; i < count; i++) {
        const auto [address, size] = memory.get<std::array<uint64_t, 2>>(pieces + 16 * i);
        total += writes ? write(descriptor, address, size) : read(descriptor, address, size);
    }
    return total;
}

uint64_t Files::seek(uint64_t descriptor, uint64_t distance, uint64_t origin)
{
    Opened &file = *opened(descriptor);
    if (is_stream(*file.node))
        throw Errno{ESPIPE};
    const std::array<uint64_t, 3> origins = {0, file.position, file.node->size()};
    if (origin >= origins.size() || static_cast<int64_t>(origins[origin] + distance) < 0)
        throw Errno{EINVAL};
    return file.position = origins[origin] + distance;
}

uint64_t Files::truncate(uint64_t descriptor, uint64_t size)
{
    const Opened &file = *opened(descriptor);
    if (file.node->kind != FileNode::Regular || static_cast<int64_t>(size) < 0 ||
        (file.flags & open_flag::access) == open_flag::read_only)
        throw Errno{EINVAL};
    tree.resize(*file.node, size);
    return 0;
}

uint64_t Files::read_directory(uint64_t descriptor, uint64_t address, uint64_t size)
{
    constexpr uint64_t name_offset = 19;
    Opened &file = *opened(descriptor);
    if (file.node->kind != FileNode::Directory)
        throw Errno{ENOTDIR};
    if (file.position == 0) {
        file.entries = tree.list(file.path);
        file.entries.insert(file.entries.begin(), {".", ".."});
    }
    uint64_t used = 0;
    for (; file.position < file.entries.size(); file.position++) {
        const std::string &name = file.entries[file.position];
        const uint64_t length = (name_offset + name.size() + 8) / 8 * 8;
        if (length > size - used && used == 0)
            throw Errno{EINVAL};
        if (length > size - used)
            break;
        const FileTree::Node node =
            file.position < 2 ? file.node : tree.find(std::filesystem::path(file.path) / name);
        if (!node)
            continue;
        const uint64_t type = file_mode(*node) >> 12U;
        memory.put(address + used,
                   std::array<uint64_t, 3>{node->number, file.position + 1, length | type << 16U});
        memory.write(address + used + name_offset, name.c_str(), name.size() + 1);
        used += length;
    }
    return used;
}

uint64_t Files::describe(const FileNode &node, uint64_t address) const
{
    constexpr uint32_t block_bytes = 8192, sector_bytes = 512;
    FileStatus record{};
    record.device = record.links = 1;
    record.inode = node.number;
    record.mode = file_mode(node);
    record.size = node.size();
    record.block_bytes = block_bytes;
    record.blocks = (record.size + sector_bytes - 1) / sector_bytes;
    memory.put(address, record);
    return 0;
}

uint64_t Files::status(uint64_t descriptor, uint64_t address)
{
    return describe(*opened(descriptor)->node, address);
}

uint64_t Files::status_at(uint64_t at, uint64_t path, uint64_t address, uint64_t flags)
{
    constexpr uint64_t empty_path = 0x1000;
    if ((flags & empty_path) != 0 && memory.get<char>(path) == '\0')
        return status(at, address);
    return describe(*tree.existing(resolve(at, path)), address);
}

uint64_t Files::require_path(uint64_t at, uint64_t path)
{
    tree.existing(resolve(at, path));
    return 0;
}

uint64_t Files::make_directory(uint64_t at, uint64_t path)
{
    tree.create(resolve(at, path), FileNode::Directory);
    return 0;
}

uint64_t Files::remove(uint64_t at, uint64_t path, uint64_t flags)
{
    constexpr uint64_t a_directory = 0x200;
    tree.remove(resolve(at, path), (flags & a_directory) != 0);
    return 0;
}

uint64_t Files::rename(uint64_t at, uint64_t path, uint64_t new_at, uint64_t new_path)
{
    tree.rename(resolve(at, path), resolve(new_at, new_path));
    return 0;
}

uint64_t Files::change_directory(uint64_t path)
{
    const std::string name = resolve(working_directory, path);
    if (tree.existing(name)->kind != FileNode::Directory)
        throw Errno{ENOTDIR};
    directory = name;
    return 0;
}

uint64_t Files::name_directory(uint64_t address, uint64_t size) const
{
    if (size <= directory.size())
        throw Errno{ERANGE};
    memory.write(address, directory.c_str(), directory.size() + 1);
    return directory.size() + 1;
}

} // namespace rvmod
