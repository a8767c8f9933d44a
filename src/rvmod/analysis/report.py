"""Gathers what the views say of a set of results into one report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rvmod.analysis.captions import caption, engine_of
from rvmod.analysis.section import Figure, Headline, Section
from rvmod.analysis.table import Table
from rvmod.analysis.views import all_sections
from rvmod.results.rows import Results

RECORDED_ENGINE = "gem5"
NOT_OF_THIS_SWEEP = "From rvmod's recorded gem5 results, not from this sweep:"


@dataclass(frozen=True)
class Report:
    results: Results
    source: str
    sections: Sequence[Section]

    def _parts(self) -> Iterator[tuple[Table | Figure, str]]:
        for section in self.sections:
            engine = RECORDED_ENGINE if section.recorded else engine_of(self.results)
            yield from ((part, engine) for part in section.parts)

    @property
    def tables(self) -> list[tuple[Table, str]]:
        """Each with the engine that measured it."""
        return [(part, engine) for part, engine in self._parts() if isinstance(part, Table)]

    @property
    def figures(self) -> list[tuple[Figure, str]]:
        return [(part, engine) for part, engine in self._parts() if not isinstance(part, Table)]

    @property
    def cautions(self) -> list[str]:
        return [sentence for section in self.sections for sentence in section.cautions]

    @property
    def findings(self) -> list[str]:
        return [sentence for section in self.sections for sentence in section.findings]

    def headline(self, recorded: bool | None = None) -> Headline | None:
        """The first, or the first that is or is not from the recorded results."""
        found = (each.headline for each in self.sections if recorded in (None, each.recorded))
        return next(filter(None, found), None)


def _labelled(section: Section) -> Section:
    if not section.recorded or section.headline is None:
        return section
    sentence = f"{NOT_OF_THIS_SWEEP} {section.headline.sentence}"
    return replace(section, headline=replace(section.headline, sentence=sentence))


def gather(results: Results) -> Report:
    sections = []
    seen: set[tuple[bool, str]] = set()
    for section in all_sections(results):
        if section.is_fallback and seen:
            continue
        keyed = {(isinstance(part, Table), part.name): part for part in section.parts}
        parts = [part for key, part in keyed.items() if key not in seen]
        seen |= keyed.keys()
        sections.append(_labelled(replace(section, parts=parts)))
    return Report(results, caption(results, results.records()), sections)
