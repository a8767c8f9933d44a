"""What the instructions are worth to whole operations."""

from rvmod.analysis.selection import CORE_NAMES, SHORT, Program, Selection
from rvmod.analysis.table import Cell, Table

# Each with its RNS kernel and its plain one.
OPERATIONS = {
    "power": ("rns-pow", "multiword-pow"),
    "inversion, plus-minus": ("rns-inv-plus-minus", "multiword-inv-binary"),
    "inversion, Fermat": ("rns-inv-fermat", "multiword-inv-fermat"),
    "P-256 multiple": ("rns-p256", "multiword-p256"),
}


def applications(selection: Selection) -> Table | None:
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for name, (rns, plain) in OPERATIONS.items():
            programs = [
                Program(rns, word, "kawamura") for word in ("instruction", "pseudo-mersenne")
            ]
            ours, *others = (
                selection.by_modulus_bits(each, core)
                for each in (*programs, Program(plain, "none", "none"))
            )
            for bits, cycles in sorted(ours.items()):
                rivals = [each.get(bits) for each in others]
                speedups = [each / cycles if each else None for each in rivals]
                rows.append([core_name, name, bits, cycles, *rivals, *speedups])
    headings = ["core", "operation", "bits", "RNS with instructions", "stock RNS", "multiword"]
    headings += ["speedup over stock RNS", "speedup over multiword"]
    notes = [
        f"Cycles, with delays {SHORT}. Plus-minus is set against a multiword binary inverse.",
        "The multiword kernels have no dedicated squaring, which would make them faster.",
    ]
    return (
        Table("applications", "Whole operations", selection.source, headings, rows, notes)
        if rows
        else None
    )
