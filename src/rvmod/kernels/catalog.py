"""The kernels that a study can name, and which sources make each."""

from dataclasses import dataclass, replace
from pathlib import Path

from rvmod import paths
from rvmod.params import rns

# A name is a number system, and then an operation.
KERNELS = (
    *("rns-mul", "rns-mul-tuned", "multiword-mul", "pmns-mul"),
    *("rns-pow", "multiword-pow", "rns-p256", "multiword-p256"),
    *("rns-inv-plus-minus", "rns-inv-fermat", "multiword-inv-binary", "multiword-inv-fermat"),
)
PMNS_BITS = range(128, 8193)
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


def system_of(kernel: str | Path) -> str:
    """A user's kernel is sized and built as an RNS one."""
    return str(kernel).partition("-")[0] if kernel in KERNELS else "rns"


def largest_modulus_bits(kernel: str | Path, channels: int, word_bits: int) -> int:
    """A PMNS has no channels of its own, and takes the size of p that the RNS holds."""
    is_multiword = system_of(kernel) == "multiword"
    return 64 * channels if is_multiword else rns.largest_modulus_bits(channels, word_bits)


def fewest_channels(kernel: str | Path, bits: int, word_bits: int) -> int:
    is_multiword = system_of(kernel) == "multiword"
    return -(-bits // 64) if is_multiword else rns.fewest_channels(bits, word_bits)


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
    def system(self) -> str:
        return system_of(self.kernel)

    @property
    def operation(self) -> str:
        return "mul" if isinstance(self.kernel, Path) else self.kernel.split("-")[1]

    @property
    def is_tuned(self) -> bool:
        """Whole operations use the tuned product."""
        return self.kernel == "rns-mul-tuned" or self.operation != "mul"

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
        if self.system == "rns":
            return self
        word_bits = WORD_BITS[0] if self.system == "multiword" else self.word_bits
        return replace(self, word=NOT_APPLICABLE, extension=NOT_APPLICABLE, word_bits=word_bits)

    def obstacle(self) -> str | None:
        """Why there is no such program, if there is none."""
        if self.system == "pmns" and self.modulus_bits not in PMNS_BITS:
            return f"a PMNS needs a prime of {PMNS_BITS[0]} to {PMNS_BITS[-1]:,} bits"
        if self.system != "rns":
            return None
        if NOT_APPLICABLE in (self.word, self.extension):
            return f"{name_of(self.kernel)} needs a word arithmetic and an extension"
        if self.isa == "x86" and self.word not in ("modulo", "pseudo-mersenne"):
            return "x86 does not have the added instructions"
        if self.is_tuned and self.word == "modulo":
            return f"{self.kernel} has no form that divides"
        return None

    @property
    def layout(self) -> str:
        """Of the tables. Each is read by one header in kernels/rns."""
        return _TUNED_LAYOUTS.get(str(self.word), "columns") if self.is_tuned else "textbook"

    @property
    def source(self) -> Path:
        """Of its product."""
        is_own = isinstance(self.kernel, Path)
        return Path(self.kernel) if is_own else paths.KERNELS / self.system / f"{self.system}.c"

    @property
    def definitions(self) -> list[str]:
        """The compiler arguments that choose the back end. Shipped kernels serve every size."""
        if self.system != "rns":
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
