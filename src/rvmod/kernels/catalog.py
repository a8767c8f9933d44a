"""The kernels that a study can name, and which sources make each."""

from dataclasses import dataclass
from pathlib import Path

from rvmod import paths

KERNELS = ("rns-mul", "rns-mul-tuned", "multiword-mul")
WORDS = ("modulo", "pseudo-mersenne", "instruction")
NOT_APPLICABLE = "none"

_TUNED_LAYOUTS = {"instruction": "horner", "pseudo-mersenne": "lazy"}
_SUMS = {
    "textbook": "textbook.h",
    "horner": "tuned/instruction.h",
    "lazy": "tuned/pseudo-mersenne.h",
    "columns": "tuned/any-words.h",
}


@dataclass(frozen=True)
class Variant:
    """One program. `word` is a shipped back end, or the file of a user's."""

    isa: str
    kernel: str
    word: str | Path
    extension: str
    channels: int

    def essential(self) -> "Variant":
        """The same program, without the axes that its kernel ignores."""
        if self.kernel == "multiword-mul":
            return Variant(self.isa, self.kernel, NOT_APPLICABLE, NOT_APPLICABLE, self.channels)
        return self

    def obstacle(self) -> str | None:
        """Why there is no such program, if there is none."""
        if self.kernel == "multiword-mul":
            return None
        if NOT_APPLICABLE in (self.word, self.extension):
            return f"{self.kernel} needs a word arithmetic and an extension"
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
        name = "multiword/multiword.c" if self.kernel == "multiword-mul" else "rns/rns.c"
        return paths.KERNELS / name

    @property
    def definitions(self) -> list[str]:
        """The compiler arguments that choose the back end."""
        if self.kernel == "multiword-mul":
            return []
        words = self.word if isinstance(self.word, Path) else f"words/{self.word}.h"
        return [f'-DRVMOD_WORDS="{words}"', f'-DRVMOD_SUMS="{_SUMS[self.layout]}"']
