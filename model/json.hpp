#pragma once

#include <ostream>
#include <string>

// Just enough to write the summary.
namespace rvmod::json {

// Bytes above ASCII pass through, so the reader decides what to do with bad UTF-8.
inline std::string quoted(const std::string &text)
{
    constexpr const char *digits = "0123456789abcdef";
    std::string out = "\"";
    for (const unsigned char byte : text) {
        if (byte < ' ' || byte == '"' || byte == '\\')
            out += std::string("\\u00") + digits[byte / 16] + digits[byte % 16];
        else
            out += static_cast<char>(byte);
    }
    return out + '"';
}

template <typename Items, typename Write>
void write_list(std::ostream &out, const Items &items, Write write)
{
    const char *separator = "";
    out << '[';
    for (const auto &item : items) {
        out << separator;
        write(item);
        separator = ",";
    }
    out << ']';
}

} // namespace rvmod::json
