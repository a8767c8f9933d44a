"""The tables of docs/vectors.md, from the recorded study."""

from rvmod.analysis.table import markdown_grid
from rvmod.analysis.vectors import Vectors
from rvmod.results.merging import read_recorded


def vector_products() -> str:
    return markdown_grid(Vectors(read_recorded(["vector"])).product_table())


def vector_contenders() -> str:
    vectors = Vectors(read_recorded(["vector"]))
    return markdown_grid(vectors.contender_table(vectors.headline_cases()[0].row["modulus_bits"]))


def vector_transforms() -> str:
    return markdown_grid(Vectors(read_recorded(["vector"])).transform_table())
