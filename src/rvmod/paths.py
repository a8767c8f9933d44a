"""Where the shipped sources are, in a checkout or a wheel, and where builds are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_share" if (_PACKAGE / "_share").is_dir() else _PACKAGE.parents[1]

ANALYSIS = ROOT / "analysis"
CORPUS = ROOT / "experiments" / "corpus"
GEM5_CONFIGS = ROOT / "gem5-configs"
ISA = ROOT / "isa"
KERNELS = ROOT / "kernels"
MODEL = ROOT / "model"
PATCHES = ROOT / "toolchain-patches"
RECORDED = ROOT / "experiments" / "recorded"
STUDIES = ROOT / "experiments" / "studies"


def cache() -> Path:
    return Path(os.environ.get("RVMOD_CACHE") or user_cache_path("rvmod")).resolve()
