"""units.csv, the table that synthesis writes and that studies read."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from rvmod.documents import read_text, validate, whole_number
from rvmod.errors import InputError

FILE_NAME = "units.csv"
PROVENANCE = "synthesis.json"

Cycles = Annotated[int, BeforeValidator(whole_number), Field(ge=1)]
Positive = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Measurement(BaseModel):
    """One circuit. Columns that a user adds to the table are ignored."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    circuit: str
    delay: Cycles
    interval: Cycles
    area: Positive  # in multipliers
    path_ns: Positive
    basis: Literal["measured", "estimated"] = "measured"
    unit: str = ""  # of a described instruction; the axis places the shipped circuits itself
    is_vector: bool = False  # so that its unit holds one for each lane
    stages: Cycles = 1
    cell_area: Positive = 0  # in the library's unit
    slowest_register: str = ""
    recipe: str = ""
    design: str = ""  # a digest of its sources


def write_measurements(path: Path, rows: Iterable[Measurement]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(Measurement.model_fields), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row.model_dump() for row in rows)


def read_measurements(path: Path) -> dict[str, Measurement]:
    found: dict[str, Measurement] = {}
    reader = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
    try:
        for row in reader:
            if None in row:
                raise InputError(f"{path}, line {reader.line_num}: more cells than columns.")
            cells = {key.strip().lower(): text.strip().lower() for key, text in row.items()}
            if any(cells.values()):
                filled = {key: text for key, text in cells.items() if text}
                each = validate(Measurement, filled, f"{path}, line {reader.line_num}")
                if found.setdefault(each.circuit, each) != each:
                    raise InputError(f"{path} has two different rows for {each.circuit}.")
    except csv.Error as error:
        raise InputError(f"{path} is not a table that `rvmod synth` wrote: {error}.") from error
    if not found:
        raise InputError(f"{path} has no circuits.")
    return found
