"""Designs on synthesised circuits, against the best stock code and against one another."""

from collections.abc import Iterator

from rvmod.analysis.contest import tables
from rvmod.analysis.contest.entries import STOCK, Contest, recorded_contest
from rvmod.analysis.contest.section import contest_section
from rvmod.analysis.section import Rank, Section
from rvmod.analysis.series import AREA
from rvmod.results.rows import Results


def sections(results: Results) -> Iterator[Section]:
    # Without provenance, nothing tells a row on the study's machine from one on another.
    if AREA not in results.rows or not results.provenance:
        return
    contest = Contest(results)
    if not any(each.means != STOCK and not each.is_vector for each in tables.contenders(contest)):
        return
    entries = tables.every_entry(contest)
    if not any(results.provenance["machine_changes"].values()):
        contest.invite(recorded_contest())
    yield contest_section(contest, Rank.LEADING)
    yield Section("Every entry of the contest", Rank.APPENDIX - 1, [entries])
