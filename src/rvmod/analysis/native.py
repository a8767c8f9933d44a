"""The native benchmark's tables and figure, with the papers' ratios beside ours."""

import functools
from collections.abc import Sequence
from typing import Any

import matplotlib.figure
import tomli

from rvmod import documents, paths
from rvmod.analysis.table import Cell, Table

Rows = Sequence[documents.Table]

_RATIO = "A ratio is the other's time over ours, the median of rounds taken in turns."
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "so^vDP"


@functools.cache
def published() -> dict[str, Any]:
    return tomli.loads((paths.ANALYSIS / "published-native.toml").read_text())


def kernel_name(row: documents.Table) -> str:
    threads = f", {row['threads']} threads" if row["threads"] > 1 else ""
    return f"{row['system']} {row['backend']} {row['form']}{threads}"


def published_ratio(name: str, bits: int) -> float | None:
    for source in (published()["comparison"], published()["large_primes"]):
        if bits in source["bits"] and name in source["cycles"]:
            at = source["bits"].index(bits)
            return source["gmp"][at] / cycles if (cycles := source["cycles"][name][at]) else None
    return None


def _products(name: str, title: str, rows: Rows, source: str) -> Table:
    lines: list[list[Cell]] = [
        [
            *(row["bits"], kernel_name(row), row["size"], round(row["ns"]), row["gmp_ratio"]),
            f"{row['gmp_ratio_low']:.2f} to {row['gmp_ratio_high']:.2f}",
            *(row["openssl_ratio"], published_ratio(kernel_name(row), row["bits"])),
            *(row["instructions"], row["gmp_instructions"]),
        ]
        for row in rows
    ]
    headings = ["bits", "kernel", "n", "ns", "GMP ratio", "its quartiles", "OpenSSL ratio"]
    headings += ["paper's GMP ratio", "instructions", "GMP's"]
    notes = [_RATIO, "The papers' ratios are from other CPUs."]
    if not any(row["backend"] == "avx512" for row in rows):
        notes.append("This CPU has no AVX-512 IFMA, so those kernels were not timed.")
    if not any(row["instructions"] for row in rows):
        notes.append("This machine does not count instructions.")
    return Table(name, title, source, headings, lines, notes).without_empty_columns()


def _signatures(rows: Rows, source: str) -> Table:
    alone = {(row["operation"], kernel_name(row)): row["ns"] for row in rows if row["threads"] == 1}
    lines: list[list[Cell]] = []
    for row in rows:
        name, slides = kernel_name(row | {"threads": 1}), published()["rsa"][row["operation"]]
        at = row["threads"].bit_length() - 1
        lines.append(
            [
                *(row["operation"].removeprefix("rsa-"), name, row["threads"]),
                *(row[key] / 1e6 for key in ("ns", "gmp_ns", "openssl_ns")),
                *(
                    row["gmp_ratio"],
                    row["openssl_ratio"],
                    alone[row["operation"], name] / row["ns"],
                ),
                slides["gmp"][at] / slides["pmns"][at],
            ]
        )
    headings = ["primes", "kernel", "threads", "ms", "GMP's", "OpenSSL's", "GMP ratio"]
    headings += ["OpenSSL ratio", "over one thread", "slides' GMP ratio"]
    notes = [
        _RATIO,
        "GMP's is mpn_sec_powm and OpenSSL's BN_mod_exp_mont_consttime, on as many threads, "
        "with the same recombination and check.",
        "The slides' ratio is for AVX-512 PMNS on another CPU.",
    ]
    return Table("rsa", "An RSA-4096 signature", source, headings, lines, notes)


def tables(rows: Rows, source: str) -> list[Table]:
    products = [row for row in rows if row["operation"] == "mul"]
    compared = [row for row in products if row["bits"] in published()["comparison"]["bits"]]
    others = [row for row in products if row not in compared]
    titled = {
        "table7": ("A product, as in the comparison paper's Table VII (5 additions)", compared),
        "products": ("A product, as in the large-prime tables (no additions)", others),
    }
    signatures = [row for row in rows if row not in products]
    return [
        *(_products(name, title, part, source) for name, (title, part) in titled.items() if part),
        *([_signatures(signatures, source)] if signatures else []),
    ]


def draw(rows: Rows, source: str) -> matplotlib.figure.Figure:
    """The comparison paper's timing figures, as ratios, so that two CPUs can share a plot."""
    canvas = matplotlib.figure.Figure(figsize=(11, 5.5), layout="constrained")
    products = [row for row in rows if row["operation"] == "mul" and row["threads"] == 1]
    for axes, system in zip(canvas.subplots(1, 2, sharey=True), ("rns", "pmns"), strict=True):
        names = dict.fromkeys(kernel_name(row) for row in products if row["system"] == system)
        for name, colour, marker in zip(names, _COLOURS, _MARKERS, strict=False):
            ours = sorted(
                (row["bits"], row["gmp_ratio"]) for row in products if kernel_name(row) == name
            )
            theirs = [(bits, ratio) for bits, _ in ours if (ratio := published_ratio(name, bits))]
            axes.plot(*zip(*ours, strict=True), color=colour, marker=marker, label=name)
            if theirs:
                style: dict[str, Any] = {
                    "color": colour,
                    "marker": marker,
                    "markerfacecolor": "white",
                }
                axes.plot(*zip(*theirs, strict=True), ":", label=f"{name}, published", **style)
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(xscale="log", yscale="log", xlabel="size of p (bits)", title=system.upper())
        axes.set_xticks(ticks := [256 << step for step in range(6)], map(str, ticks))
        axes.set_yticks(ratios := [0.0625, 0.125, 0.25, 0.5, 1, 2, 4], map(str, ratios))
        axes.minorticks_off()
        axes.grid(color="#dddddd")
        axes.legend(fontsize=7, ncols=2, loc="upper left")
    canvas.supylabel("GMP's time over this one's", size=10)
    canvas.suptitle(source, size=8, wrap=True, parse_math=False)
    return canvas
