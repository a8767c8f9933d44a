"""The kernels that a study can name, and which sources make each."""

from dataclasses import dataclass, replace
from pathlib import Path

from rvmod import paths
from rvmod.params import rns

MULTIWORD = "multiword-mul"
KERNELS = ("rns-mul", "rns-mul-tuned", MULTIWORD)
WORDS = ("modulo", "pseudo-mersenne", "instruction")
WORD_BITS = (63, 64)
NOT_APPLICABLE = "none"

_TUNED_LAYOUTS = {"instruction": "horner", "pseudo-mersenne": "lazy"}
_SUMS = {
    "textbook": "textbook.h",
    "horner": "tuned/instruction.h",
    "lazy": "tuned/pseudo-mersenne.h",
    "columns": "tuned/any-words.h",
}


def largest_modulus_bits(kernel: str | Path, channels: int, word_bits: int) -> int:
    return 64 * channels if kernel == MULTIWORD else rns.largest_modulus_bits(channels, word_bits)


def fewest_channels(kernel: str | Path, bits: int, word_bits: int) -> int:
    return -(-bits // 64) if kernel == MULTIWORD else rns.fewest_channels(bits, word_bits)


def name_of(choice: str | Path) -> str:
    return choice.name if isinstance(choice, Path) else choice


@dataclass(frozen=True, slots=True)
class Variant:
    """One program. `kernel` and `word` are each a shipped one, or the file of a user's."""

    isa: str
    kernel: str | Path
    word: str | Path
    extension: str
    channels: int
    word_bits: int = WORD_BITS[0]
    spare_bits: int = 0  # by which p is shorter than the largest that the channels hold
    cflags: str = ""

    @property
    def modulus_bits(self) -> int:
        return largest_modulus_bits(self.kernel, self.channels, self.word_bits) - self.spare_bits

    @property
    def label(self) -> str:
        names = (self.isa, name_of(self.kernel), name_of(self.word), self.extension)
        sizes = f"{self.channels}x{self.word_bits} p{self.modulus_bits}"
        return " ".join([*names, sizes, self.cflags]).strip()

    def essential(self) -> "Variant":
        """The same program, without the axes that its kernel ignores."""
        if self.kernel == MULTIWORD:
            return replace(
                self, word=NOT_APPLICABLE, extension=NOT_APPLICABLE, word_bits=WORD_BITS[0]
            )
        return self

    def obstacle(self) -> str | None:
        """Why there is no such program, if there is none."""
        if self.kernel == MULTIWORD:
            return None
        if NOT_APPLICABLE in (self.word, self.extension):
            return f"{name_of(self.kernel)} needs a word arithmetic and an extension"
        if self.isa == "x86" and self.word not in ("modulo", "pseudo-mersenne"):
            return "x86 does not have the added instructions"
        if self.kernel == "rns-mul-tuned" and self.word == "modulo":
            return "rns-mul-tuned has no form that divides"
        return None

    @property
    def layout(self) -> str:
        """Of the tables. Each is read by one header in kernels/rns."""
        return (
            _TUNED_LAYOUTS.get(str(self.word), "columns")
            if self.kernel == "rns-mul-tuned"
            else "textbook"
        )

    @property
    def source(self) -> Path:
        if isinstance(self.kernel, Path):
            return self.kernel
        name = "multiword/multiword.c" if self.kernel == MULTIWORD else "rns/rns.c"
        return paths.KERNELS / name

    @property
    def definitions(self) -> list[str]:
        """The compiler arguments that choose the back end. Shipped kernels serve every size."""
        if self.kernel == MULTIWORD:
            return []
        words = self.word if isinstance(self.word, Path) else f"words/{self.word}.h"
        macros: dict[str, object] = {
            "WORDS": f'"{words}"',
            "SUMS": f'"{_SUMS[self.layout]}"',
            "WORD_BITS": self.word_bits,
        }
        if isinstance(self.kernel, Path):
            macros |= {"CHANNELS": self.channels, "MODULUS_BITS": self.modulus_bits}
        return [f"-DRVMOD_{name}={value}" for name, value in macros.items()]
