"""The user's own gem5, with rvmod's additions."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

from rvmod import paths
from rvmod.documents import Table
from rvmod.engines import calibration
from rvmod.engines.base import Engine, Job, Run
from rvmod.errors import InputError, RunError
from rvmod.isa.description import InstructionSet
from rvmod.isa.vector_units import with_beats
from rvmod.toolchain import processes
from rvmod.toolchain.cache import cached, digest, file_digest, sources_digest

SCRIPT = paths.GEM5_CONFIGS / "simulate.py"
OLDEST_VERSION = 24
ISA_NAMES = {"riscv": "RISC-V", "x86": "x86"}

_NO_REPORTS = ("--dump-config=", "--json-config=", "--dot-config=", "--stats-file=/dev/null")
_SLOWEST_CYCLES_PER_SECOND = 10_000


def find_gem5(named: str | None = None) -> Path:
    name = named or os.environ.get("GEM5")
    found = shutil.which(name) if name else shutil.which("gem5.opt") or shutil.which("gem5.fast")
    if found is not None:
        return Path(found).resolve()
    if name:
        raise InputError(f"the gem5 binary {name} does not exist or is not executable.")
    raise InputError("the gem5 engine needs a binary: name it with --gem5 or in $GEM5.")


def _cause(finished: processes.Finished) -> str:
    if illegal := re.search(
        r"(?:Unknown|Illegal) instruction (0x\w+) at pc \((0x\w+)", finished.log
    ):
        return f"illegal instruction {int(illegal[1], 16) & 0xFFFFFFFF:#x} at {illegal[2]}"
    if unmapped := re.search(
        r"Page table fault when accessing virtual address (\w+)", finished.log
    ):
        return f"bad address {int(unmapped[1], 16):#x}"
    stated = re.search(r"(?:fatal|panic): (.*)|^(\w*Error: .*)", finished.log, re.MULTILINE)
    if stated is None:
        last_words = finished.log.strip().splitlines()[-1:]
        return ": ".join([f"gem5 ended with status {finished.status}", *last_words])
    return f"gem5: {(stated[1] or stated[2]).strip()}"


def _why_stopped(summary: Table, folder: Path) -> str:
    if "limit reached" not in summary["cause"]:
        return f"gem5 stopped early: {summary['cause']}"
    trace = folder / "last.trace"
    last = re.search(r": (0x[0-9a-f]+)", trace.read_text()) if trace.exists() else None
    place = f"at {last[1]}" if last else "(gem5.fast cannot say where)"
    return f"still running {place} after {summary['cycles']} cycles; is it an endless loop?"


class Gem5(Engine):
    name = "gem5"
    default_max_cycles = 5_000_000

    def __init__(self, described: InstructionSet, binary: Path) -> None:
        super().__init__(described)
        self.binary = binary
        build = [file_digest(binary), sources_digest(SCRIPT.parent, [".py"])]
        self.identity = digest(*build, described)
        answer = cached("gem5-capabilities", build, self._ask_capabilities) / "summary.json"
        capabilities = json.loads(answer.read_text())
        self.version, self.isas = capabilities["version"], capabilities["isas"]
        major = re.match(r"\d+", self.version)
        if major and int(major[0]) < OLDEST_VERSION:
            raise InputError(f"{binary} is gem5 {self.version}; rvmod needs 24.0 or later.")
        self._require("riscv")
        if not capabilities["patched"]:
            raise InputError(
                f"{binary} lacks rvmod's instructions. Run `rvmod patch gem5 DIR` on its source "
                "tree and build it again."
            )

    def _ask_capabilities(self, folder: Path) -> None:
        try:
            self._launch(self._command({}, folder), folder, timeout=300)
        except (RunError, OSError) as error:
            raise InputError(f"{self.binary} does not work as gem5: {error}.") from error

    def _require(self, isa: str) -> None:
        if isa not in self.isas:
            advice = ", or leave x86 out of the study" if isa == "x86" else ""
            raise InputError(
                f"{self.binary} was built without {ISA_NAMES[isa]}. "
                f"Use a gem5 with both RISC-V and x86{advice}."
            )

    def obstacle(self, isa: str) -> str | None:
        return None

    def prepare(self, isas: set[str]) -> None:
        for isa in sorted(isas):
            self._require(isa)
        for isa in sorted(isas):
            inputs = [self.identity, isa, file_digest(Path(calibration.__file__))]
            cached("gem5-calibration", inputs, functools.partial(self._calibrate, isa))

    def _calibrate(self, isa: str, _folder: Path) -> None:
        calibration.check(self, isa)

    def _command(self, request: Table, folder: Path) -> processes.Command:
        (folder / "job.json").write_text(json.dumps(request))
        quiet = ("--quiet", "--listener-mode=off", *_NO_REPORTS)
        return [self.binary, *quiet, f"--outdir={folder}", SCRIPT, "job.json"]

    @staticmethod
    def _launch(command: processes.Command, folder: Path, timeout: float) -> tuple[Table, str]:
        finished = processes.run(command, folder, timeout)
        summary, output = folder / "summary.json", folder / "program.out"
        if finished.status != 0 or not summary.exists():
            printed = output.read_bytes() if output.exists() else b""
            raise RunError(_cause(finished), finished.log, printed)
        return json.loads(summary.read_text()), finished.log

    def command(self, job: Job, folder: Path) -> processes.Command:
        request = {
            "isa": job.isa,
            "core": job.core,
            "program": str(job.program),
            "machine": with_beats(job.machine, self.described),
            "max_cycles": job.max_cycles,
            "instructions": str(self.library),
            "instruction_units": self.instruction_units,
        }
        return self._command(request, folder)

    def run_in(self, job: Job, folder: Path) -> Run:
        timeout = job.timeout(_SLOWEST_CYCLES_PER_SECOND)
        summary, log = self._launch(self.command(job, folder), folder, timeout)
        stdout, stderr = ((folder / name).read_bytes() for name in ("program.out", "program.err"))
        # gem5 skips an instruction that it lacks, with only a warning.
        if skipped := re.search(r"instruction '(\w+)' unimplemented", log):
            raise RunError(f"gem5 does not implement the instruction {skipped[1]}", log, stdout)
        if summary["exit_status"] is None:
            raise RunError(_why_stopped(summary, folder), log, stdout)
        counts = (summary["cycles"], summary["instructions"], tuple(summary["marks"]))
        return Run(summary["exit_status"], stdout, stderr, *counts)
