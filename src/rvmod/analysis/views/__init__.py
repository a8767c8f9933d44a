"""The views of a set of results. Each module here is one, and is found without being listed.

A view has a function `sections(results)`, which yields nothing where it has nothing to say.
"""

import importlib
import pkgutil

from rvmod.analysis.section import Section
from rvmod.results.rows import Results


def all_sections(results: Results) -> list[Section]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    views = [importlib.import_module(f"{__name__}.{name}") for name in names]
    found = [section for view in views for section in view.sections(results)]
    return sorted(found, key=lambda section: section.rank)
