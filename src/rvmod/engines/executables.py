"""What the engines need to know of an ELF file."""

import functools
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from rvmod.errors import InputError
from rvmod.toolchain.cache import file_digest


@dataclass(frozen=True)
class Image:
    entry: int
    header_table: int  # where the program headers are in memory, or 0
    header_count: int
    lowest: int
    lowest_writable: int
    end: int
    is_bare_metal: bool  # it ends by writing to `tohost`


@functools.lru_cache(maxsize=256)
def _image(program: Path, _content: str) -> Image:
    with program.open("rb") as stream:
        elf = ELFFile(stream)
        loaded = [each.header for each in elf.iter_segments("PT_LOAD") if each["p_memsz"]]
        names = elf.get_section_by_name(".strtab")
        symbols = names.data().split(b"\0") if names else []
    if not loaded:
        raise InputError(f"{program.name} has nothing to load.")
    end = max(each.p_vaddr + each.p_memsz for each in loaded)
    tables = (
        each.p_vaddr + elf["e_phoff"] - each.p_offset
        for each in loaded
        if 0 <= elf["e_phoff"] - each.p_offset < each.p_filesz
    )
    return Image(
        elf["e_entry"],
        next(tables, 0),
        elf["e_phnum"],
        min(each.p_vaddr for each in loaded),
        min((each.p_vaddr for each in loaded if each.p_flags & P_FLAGS.PF_W), default=end),
        end,
        b"tohost" in symbols,
    )


def image_of(program: Path) -> Image:
    try:
        return _image(program, file_digest(program))
    except ELFError as error:
        raise InputError(f"{program.name} is truncated or damaged.") from error
