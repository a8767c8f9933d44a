"""What a results folder says of how it was made: enough to repeat any row."""

import tempfile
from pathlib import Path

from rvmod import __version__, paths
from rvmod.documents import Table, read_text, validate
from rvmod.engines.base import Engine
from rvmod.experiments.plan import Plan
from rvmod.experiments.study import Platform, Study
from rvmod.isa.description import load_instructions
from rvmod.kernels.building import Builder
from rvmod.machine import Machine
from rvmod.toolchain.cache import file_digest

_SHIPPED = "rvmod:"


def _location(file: Path) -> str:
    """A shipped example is found again wherever rvmod is installed."""
    is_shipped = file.is_relative_to(paths.ISA)
    return f"{_SHIPPED}{file.relative_to(paths.ROOT)}" if is_shipped else str(file)


def locate(location: str) -> Path:
    is_shipped = location.startswith(_SHIPPED)
    return paths.ROOT / location.removeprefix(_SHIPPED) if is_shipped else Path(location)


def describe(study: Study, engine: Engine, plan: Plan) -> Table:
    platform = study.platform
    isas = sorted({program.variant.isa for program in plan.programs})
    builders = {isa: Builder(isa, platform.described) for isa in isas}
    descriptions = dict.fromkeys(file.resolve() for file in platform.isa_files)
    return {
        "study": study.name,
        "rvmod": __version__,
        "engine": engine.name,
        "engine_version": engine.version,
        "engine_sha256": file_digest(engine.binary),
        "compilers": {isa: builder.compiler.version for isa, builder in builders.items()},
        "compiler_flags": {isa: " ".join(builder.flags) for isa, builder in builders.items()},
        "machine_name": platform.machine_name,
        "machine": platform.machine.model_dump(),
        "axis_defaults": study.defaults,
        "grids": study.grids,
        "instructions": [read_text(file) for file in descriptions],
        "files": {name: _location(file) for name, file in study.files.items()},
        "programs": {program.variant.label: program.sha256 for program in plan.programs},
    }


def platform_of(provenance: Table) -> Platform:
    with tempfile.TemporaryDirectory(prefix="rvmod-") as folder:
        files = [Path(folder) / f"{at}.toml" for at in range(len(provenance["instructions"]))]
        for file, text in zip(files, provenance["instructions"], strict=True):
            file.write_text(text, encoding="utf-8")
        described = load_instructions(files)
    machine = validate(Machine, provenance["machine"], "provenance.json")
    return Platform([], described, machine, provenance["machine_name"])
