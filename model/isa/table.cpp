#include "isa/table.hpp"

namespace rvmod {

namespace {

struct Table {
    std::array<std::vector<Row>, 128> by_opcode;
    std::vector<Csr> registers;
};

Table &table()
{
    static Table only;
    return only;
}

} // namespace

Extension::Extension(std::initializer_list<Row> rows, std::initializer_list<Csr> registers)
{
    for (const Row &row : rows)
        table().by_opcode.at(field(row.match, 6, 0)).push_back(row);
    table().registers.insert(table().registers.end(), registers);
}

const Row *find_row(uint32_t word)
{
    const Row *best = nullptr;
    for (const Row &row : table().by_opcode[field(word, 6, 0)])
        if ((word & row.form.mask) == row.match &&
            (best == nullptr || (row.form.mask & best->form.mask) == best->form.mask))
            best = &row;
    return best;
}

const Csr *find_csr(uint32_t number)
{
    for (const Csr &csr : table().registers)
        if (csr.number == number)
            return &csr;
    return nullptr;
}

} // namespace rvmod
