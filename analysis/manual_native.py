"""The tables of docs/benchmark.md, from the recorded benchmark. analysis/manual.py writes them."""

import functools
from collections.abc import Sequence

import pandas as pd

from rvmod import paths
from rvmod.analysis import native
from rvmod.analysis.table import Cell, Table, markdown_grid
from rvmod.documents import Document

# A column, and the rows whose fastest it shows.
KERNELS = {
    "RNS, AVX-512": {"system": "rns", "backend": "avx512"},
    "RNS, AVX2": {"system": "rns", "backend": "avx2"},
    "RNS, scalar": {"form": "63-bit"},
    "RNS, paper's form": {"form": "63-bit, paper's"},
    "PMNS, AVX-512": {"system": "pmns", "backend": "avx512"},
    "PMNS, AVX2": {"system": "pmns", "backend": "avx2"},
    "PMNS, scalar": {"system": "pmns", "backend": "scalar"},
}


@functools.cache
def _rows(name: str = "bench") -> list[Document]:
    frame = pd.read_csv(paths.RECORDED / "native" / f"{name}.csv")
    return [
        {str(key): None if pd.isna(value) else value for key, value in row.items()}
        for row in frame.to_dict("records")
    ]


def _grid(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    return markdown_grid(Table("", "", "", headings, rows), escape=str)


def _sizes() -> list[int]:
    return sorted({row["bits"] for row in _rows() if row["operation"] == "mul"})


def _ratio(column: str, **wanted: object) -> Cell:
    row = native.fastest(_rows(), **wanted)
    return None if row is None else float(row[column])


def bench_machine() -> str:
    loads = [row["load"] for row in _rows()]
    return f"{_rows()[0]['machine']}\nThe load average was {min(loads)} to {max(loads)}.\n"


def bench_best() -> str:
    lines: list[list[Cell]] = []
    for bits in _sizes():
        line: list[Cell] = [bits]
        for operation in ("mul", "sqr"):
            best = native.fastest(_rows(), operation=operation, bits=bits)
            assert best is not None
            line += [native.PEERS[best["peer"]], best["peer_ratio"]]
            line += [_ratio("peer_ratio", operation=operation, bits=bits, backend="avx2")]
        lines.append(line)
    each = ["our best", "AVX2"]
    return _grid(["bits", "product: peer", *each, "square: peer", *each], lines)


def bench_products() -> str:
    lines: list[list[Cell]] = [
        [
            bits,
            *(_ratio("gmp_ratio", operation="mul", bits=bits, **of) for of in KERNELS.values()),
            native.published_ratio("pmns avx512 phi-52", bits),
            native.published_ratio("pmns scalar matrix", bits),
        ]
        for bits in _sizes()
    ]
    return _grid(["bits", *KERNELS, "papers' PMNS, AVX-512", "papers' PMNS, scalar"], lines)


def bench_squares() -> str:
    lines: list[list[Cell]] = [
        [
            bits,
            *(_ratio("openssl_ratio", operation="sqr", bits=bits, **of) for of in KERNELS.values()),
        ]
        for bits in (1024, 2048, 4096)
    ]
    return _grid(["bits", *KERNELS], lines)


def bench_signatures() -> str:
    rows = [row for row in _rows() if row["operation"].startswith("rsa") and row["threads"] == 1]
    table = native.signatures(rows, "")
    kept = [at for at, heading in enumerate(table.headings) if heading != "threads"]
    return _grid([table.headings[at] for at in kept], [[r[at] for at in kept] for r in table.rows])


def bench_newer_openssl() -> str:
    rows = _rows("newer-openssl")
    cases = dict.fromkeys((row["operation"], row["batch"]) for row in rows)
    lines: list[list[Cell]] = []
    for operation, batch in cases:
        best = native.fastest(rows, operation=operation, batch=batch)
        assert best is not None
        ratios = (best["openssl_ratio"], best["openssl_x2_ratio"])
        lines.append([operation.removeprefix("rsa-"), batch, *ratios])
    return _grid(["primes", "batch", "OpenSSL", "OpenSSL x2"], lines)


def bench_estimates() -> str:
    return markdown_grid(native.estimates(_rows("estimates")))


def bench_trials() -> str:
    rows, bits = _rows("trials"), 2048 + 11  # a base holds (channels + 1)^2 p
    channels = [-(-bits // row["channel_bits"]) for row in rows]
    costs = [row["ps_a_term"] * n * n for row, n in zip(rows, channels, strict=True)]
    lines: list[list[Cell]] = [
        [row["loop"], round(row["ps_a_term"]), row["channel_bits"], n, cost / costs[0]]
        for row, n, cost in zip(rows, channels, costs, strict=True)
    ]
    return _grid(["inner loop", "ps a term", "bits", "channels", "relative time"], lines)
