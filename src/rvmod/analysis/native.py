"""The native benchmark's tables and figure, with the papers' ratios beside ours."""

import functools
from collections.abc import Sequence
from typing import Any

import matplotlib.figure
import tomli

from rvmod import documents, paths
from rvmod.analysis.table import Cell, Table

Rows = Sequence[documents.Document]

PEERS = {"gmp": "GMP", "openssl": "OpenSSL", "openssl_x2": "OpenSSL x2", "s2n": "s2n-bignum"}

_RATIO = "A ratio is the other's time over ours, each the lowest decile of many short turns."
_COLOURS = (
    "#D55E00",
    "#0072B2",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#999999",
    "#882255",
)
_MARKERS = "so^vDPX<>"


@functools.cache
def published() -> dict[str, Any]:
    return tomli.loads((paths.ANALYSIS / "published-native.toml").read_text())


def kernel_name(row: documents.Document) -> str:
    threads = f", {row['threads']} threads" if row["threads"] > 1 else ""
    return f"{row['system']} {row['backend']} {row['form']}{threads}"


def published_ratio(name: str, bits: int) -> float | None:
    for source in (published()["comparison"], published()["large_primes"]):
        if bits in source["bits"] and name in source["cycles"]:
            at = source["bits"].index(bits)
            return source["gmp"][at] / cycles if (cycles := source["cycles"][name][at]) else None
    return None


def fastest(rows: Rows, **wanted: object) -> documents.Document | None:
    """On one thread, unless `threads` is given."""
    wanted = {"threads": 1} | wanted
    matching = (row for row in rows if all(row[key] == value for key, value in wanted.items()))
    return min(matching, key=lambda row: row["ns"], default=None)


def _range(row: documents.Document) -> str:
    return f"{row['peer_ratio_low']:.2f} to {row['peer_ratio_high']:.2f}"


def _summary(rows: Rows, source: str) -> Table:
    lines: list[list[Cell]] = []
    for operation, bits, batch in dict.fromkeys(
        (row["operation"], row["bits"], row["batch"]) for row in rows
    ):
        case = {"operation": operation, "bits": bits, "batch": batch}
        best, narrow = fastest(rows, **case), fastest(rows, **case, backend="avx2")
        assert best is not None
        lines.append(
            [
                *(operation + (f", batch of {batch}" if batch > 1 else ""), bits),
                *(best["peer_ratio"], _range(best), PEERS[best["peer"]], kernel_name(best)),
                *((narrow["peer_ratio"], narrow["system"]) if narrow else (None, None)),
            ]
        )
    headings = ["operation", "bits", "ratio", "its range", "fastest peer", "our fastest"]
    headings += ["ratio on AVX2", "by"]
    loads = [row["load"] for row in rows]
    notes = [_RATIO, f"The machine's load was {min(loads)} to {max(loads)}."]
    if not any(row["backend"] == "avx512" for row in rows):
        notes.append("This CPU has no AVX-512 IFMA, so those kernels were not timed.")
    title = "Against the fastest peer, on one thread"
    return Table("best", title, source, headings, lines, notes).without_empty_columns()


def _products(name: str, title: str, rows: Rows, source: str) -> Table:
    lines: list[list[Cell]] = [
        [
            *(row["bits"], kernel_name(row), row["size"], round(row["ns"]), row["peer_ratio"]),
            *(_range(row), row["gmp_ratio"], row["openssl_ratio"], row["s2n_ratio"]),
            published_ratio(kernel_name(row), row["bits"]) if row["operation"] == "mul" else None,
            *(row["instructions"], row["gmp_instructions"]),
        ]
        for row in rows
    ]
    headings = ["bits", "kernel", "n", "ns", "fastest peer", "its range", "GMP", "OpenSSL"]
    headings += ["s2n-bignum", "paper's, to GMP", "instructions", "GMP's"]
    notes = [_RATIO]
    if any(row["operation"] == "mul" for row in rows):
        notes.append("The papers' ratios are from other CPUs.")
    if not any(row["instructions"] for row in rows):
        notes.append("This machine does not count instructions.")
    return Table(name, title, source, headings, lines, notes).without_empty_columns()


def signatures(rows: Rows, source: str) -> Table:
    lines: list[list[Cell]] = []
    for row in rows:
        slides, at = published()["rsa"][row["operation"]], row["threads"].bit_length() - 1
        is_the_slides = (row["system"], row["backend"]) == ("pmns", "avx512")
        lines.append(
            [
                *(row["operation"].removeprefix("rsa-"), f"{row['system']} {row['backend']}"),
                *(row["batch"], row["threads"], row["ns"] / 1e6, row["peer_ratio"]),
                *(row[f"{peer}_ratio"] for peer in PEERS),
                slides["gmp"][at] / slides["pmns"][at] if is_the_slides else None,
            ]
        )
    headings = ["primes", "kernel", "batch", "threads", "ms", "fastest peer", *PEERS.values()]
    notes = [
        _RATIO,
        "Each peer's constant-time power runs on as many threads, inside the same blinding, "
        "recombination and check. OpenSSL x2 takes two primes at once.",
        "The slides' ratio is from another CPU.",
    ]
    return Table(
        "rsa", "An RSA-4096 signature", source, [*headings, "slides', to GMP"], lines, notes
    ).without_empty_columns()


def tables(rows: Rows, source: str) -> list[Table]:
    products, squares = ([row for row in rows if row["operation"] == op] for op in ("mul", "sqr"))
    compared = [row for row in products if row["bits"] in published()["comparison"]["bits"]]
    others = [row for row in products if row not in compared]
    titled = {
        "table7": ("A product, as in the comparison paper's Table VII (5 additions)", compared),
        "products": ("A product, as in the large-prime tables (no additions)", others),
        "squares": ("A square, with the same additions", squares),
    }
    signed = [row for row in rows if row["operation"] not in ("mul", "sqr")]
    return [
        _summary([*products, *squares, *signed], source),
        *(_products(name, title, part, source) for name, (title, part) in titled.items() if part),
        *([signatures(signed, source)] if signed else []),
    ]


def estimates(rows: Rows) -> Table:
    columns = [key for key in rows[0] if key != "source"]
    title = "Estimated cycles for one turn of each AVX-512 inner loop"
    notes = ["These are a model's figures, with every load in the first cache. Nothing was timed."]
    lines = [[row[key] for key in columns] for row in rows]
    return Table("estimates", title, rows[0]["source"], columns, lines, notes)


def draw(rows: Rows, source: str) -> matplotlib.figure.Figure:
    """The comparison paper's timing figures, as ratios, so that two CPUs can share a plot."""
    canvas = matplotlib.figure.Figure(figsize=(11, 6.5), layout="constrained")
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
        axes.set_yticks(ratios := [0.0625, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16], map(str, ratios))
        axes.minorticks_off()
        axes.grid(color="#dddddd")
        axes.legend(fontsize=7, ncols=2, loc="upper left")
    canvas.supylabel("GMP's time over this one's", size=10)
    canvas.suptitle(source, size=8, wrap=True, parse_math=False)
    return canvas
