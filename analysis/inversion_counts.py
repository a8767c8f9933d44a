"""Counts the operations of an inversion, beside the paper's: python analysis/inversion_counts.py"""

import random

from rich.console import Console

from rvmod.analysis.native import published
from rvmod.analysis.table import Cell, Table, print_table
from rvmod.native.inversion import Inverter
from rvmod.params.primes import NIST

OPERANDS = {"plus-minus": 1000, "fermat": 1}  # Fermat's steps are the same for every operand


def counts_table() -> Table:
    rows: list[list[Cell]] = []
    for method, bits, channels, word_bits, *printed in published()["inversion"]["rows"]:
        inverter, generator = Inverter(NIST[bits], method, word_bits, channels), random.Random(bits)
        count = OPERANDS[method]
        counts = inverter.count([generator.randrange(1, NIST[bits]) for _ in range(count)])
        row: list[Cell] = [method, bits, f"{len(inverter.base.moduli)} x {word_bits}"]
        ours = (counts.products, counts.sums, counts.cox_additions)
        for total, theirs in zip(ours, printed, strict=True):
            row += [round(total / count), theirs]
        rows.append(
            [*row, f"{counts.iterations / count / bits:.4f}" if counts.iterations else None]
        )
    headings = ["method", "bits", "base", "products", "paper", "sums", "paper", "cox additions"]
    headings += ["paper", "iterations a bit"]
    notes = [
        f"Plus-minus is the mean of {OPERANDS['plus-minus']:,} operands, on P-192 and P-384.",
        "Our product for Fermat estimates once where the paper's does twice, and may need "
        "one more channel. P-384 takes 703 products, not the paper's 766.",
    ]
    source = "Counted in the C kernels; the paper is Bigou and Tisserand's Table 3."
    return Table("inversions", "Operations in one inversion", source, headings, rows, notes)


if __name__ == "__main__":
    print_table(counts_table(), Console())
