"""The contest's part of a report."""

from rvmod.analysis.contest import tables
from rvmod.analysis.contest.entries import POWER, PRODUCT, SQUARE, Contest
from rvmod.analysis.contest.figure import front
from rvmod.analysis.section import Headline, Section

TITLE = "The fastest design for its area"


def contest_section(contest: Contest, rank: int) -> Section:
    figure = front(contest)
    by_operation = (tables.speedups(contest, each) for each in (PRODUCT, SQUARE, POWER))
    parts = [tables.headline(contest, tables.contenders(contest)), *by_operation]
    brief = tables.headline(contest, tables.shortlist(contest))
    headline = Headline(tables.sentence(contest), figure, brief)
    return Section(TITLE, rank, [figure, *(each for each in parts if each.rows)], headline)
