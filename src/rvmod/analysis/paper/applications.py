"""What the instructions are worth to whole operations."""

from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.paper.selection import OPERATIONS, SHORT, Kernel, Selection
from rvmod.analysis.speedups import MODULUS, speedups
from rvmod.analysis.table import Cell, Table


def applications(selection: Selection) -> Table | None:
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for name, (rns, plain) in OPERATIONS.items():
            ours, *others = (
                selection.rows(kernel, core)
                for kernel in (
                    Kernel(rns, "instruction", "kawamura"),
                    Kernel(rns, "pseudo-mersenne", "kawamura"),
                    Kernel(plain, "none", "none"),
                )
            )
            for row in ours:
                found = [next(iter(speedups([row], each, ("core",))), None) for each in others]
                rivals = [each.baseline["cycles"] if each else None for each in found]
                ratios = [each.value if each else None for each in found]
                rows.append([core_name, name, row.get(MODULUS), row["cycles"], *rivals, *ratios])
    headings = ["core", "operation", "bits", "RNS with instructions", "stock RNS", "multiword"]
    headings += ["speedup over stock RNS", "speedup over multiword"]
    notes = [
        f"Cycles, with assumed delays: {SHORT}. Plus-minus is set against a multiword binary "
        "inverse, since neither takes constant time."
    ]
    return (
        Table("applications", "Whole operations", selection.source, headings, rows, notes)
        if rows
        else None
    )
