"""A chain of PMNS products."""

from collections.abc import Sequence

from rvmod.params import c_source, pmns_source
from rvmod.params.pmns_search import generate_public
from rvmod.params.primes import seeded_prime
from rvmod.workloads.kernels.numbers import Numbers


class PmnsNumbers(Numbers):
    family = "pmns"

    def __init__(self, bits: int) -> None:
        self.pmns = generate_public(seeded_prime(bits))
        self.shape = self.pmns.shape
        super().__init__(self.pmns.p, 1 << self.shape.phi_bits, self.pmns.p)
        self.size, self.scratch_words = self.shape.value_words, 5 * self.shape.value_words

    def encode(self, value: int) -> list[int]:
        return pmns_source.encode(self.shape, self.pmns.represent(value))

    def decode(self, words: Sequence[int]) -> int | None:
        if len(words) != self.size:
            return None
        polynomial = pmns_source.decode(self.shape, words)
        return self.pmns.evaluate(polynomial) if max(map(abs, polynomial)) < self.pmns.rho else None

    def system(self) -> Sequence[int]:
        return pmns_source.arrays(self.pmns).tables

    def kernel_source(self) -> str:
        return pmns_source.kernel_source(self.shape, "kernel")

    def definitions(self, squares: bool) -> str:
        return (
            "#include <rvmod/pmns.h>\nextern const rvmod_pmns_kernel kernel;\n"
            + c_source.array("static const uint64_t tables", self.system())
            + "#define product(z, y, scratch) kernel.mul(z, z, y, tables, scratch)\n"
        )
