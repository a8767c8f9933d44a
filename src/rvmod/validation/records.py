"""What gem5 gave for the corpus, kept so that the model can be validated without a gem5."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from rvmod import paths
from rvmod.documents import Document, flattened
from rvmod.errors import InputError
from rvmod.results.files import write_whole
from rvmod.toolchain.cache import digest, file_digest
from rvmod.toolchain.compilers import RISCV
from rvmod.validation.corpus import Case, Figures

RECORDED = paths.RECORDED / "corpus"
_FIGURES, _VERSIONS = "gem5.csv", "versions.json"
_COLUMNS = [field.name for field in fields(Figures)]


@dataclass(frozen=True)
class Recorded:
    cases: list[Case]
    figures: list[Figures]
    version: str  # of gem5


def _key(case: Case, values: Iterable[str]) -> str:
    """Of everything that gem5's figure depends on, apart from gem5. `values` are the machine's
    keys when it was recorded, so a value that is added later leaves the record good."""
    present = dict(flattened(case.job.machine))
    machine: Document = {}
    for key in values:
        *parents, leaf = key.split(".")
        section = machine
        for parent in parents:
            section = section.setdefault(parent, {})
        section[leaf] = present.get(key)
    return digest(file_digest(case.job.program), case.job.core, machine)[:16]


def record(cases: Sequence[Case], figures: Sequence[Figures], version: str, folder: Path) -> None:
    machine = cases[0].job.machine
    values = [key for key, _ in flattened(machine)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["program", "machine", "core", "key", *_COLUMNS])
    for case, each in zip(cases, figures, strict=True):
        place = [case.program, case.machine, case.job.core, _key(case, values)]
        writer.writerow([*place, *astuple(each)])
    versions = {
        "gem5": version,
        "predictor": machine["predictor"]["version"],
        "compilers": [RISCV.version],
        "machine_values": " ".join(values),
    }
    write_whole(folder / _FIGURES, text.getvalue())
    write_whole(folder / _VERSIONS, json.dumps(versions, indent=1) + "\n")


def recorded(cases: Sequence[Case]) -> Recorded:
    """The cases for whose very executables and predictor there is a shipped figure."""
    predictor = cases[0].job.machine["predictor"]["version"]
    found: dict[int, Figures] = {}
    gem5_versions, compilers = set(), set()
    for file in sorted(RECORDED.rglob(_VERSIONS)):
        versions = json.loads(file.read_text())
        if versions["predictor"] != predictor:
            continue
        gem5_versions.add(versions["gem5"])
        compilers.update(versions["compilers"])
        with file.with_name(_FIGURES).open(newline="") as stream:
            rows = {(row["machine"], row["key"]): row for row in csv.DictReader(stream)}
        for place, case in enumerate(cases):
            if row := rows.get((case.machine, _key(case, versions["machine_values"].split()))):
                found[place] = Figures(*(int(row[column]) for column in _COLUMNS))
    if not found:
        raise InputError(
            f"the figures recorded for gem5 {predictor} are for other executables, made by "
            f"{' or '.join(sorted(compilers))}. Name a gem5 with --gem5."
        )
    places = sorted(found)
    return Recorded(
        [cases[place] for place in places],
        [found[place] for place in places],
        " and ".join(sorted(gem5_versions)),
    )
