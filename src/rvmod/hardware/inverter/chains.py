"""Short addition chains, as programs of products over a few numbered values."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Chain = list[tuple[int, int]]  # each pair of exponents makes their sum


class Product(NamedTuple):
    to: int
    left: int
    right: int


def _odd_powers(largest: int) -> Chain:
    return [(1, 1), *((odd, 2) for odd in range(1, largest, 2))] if largest > 1 else []


def _run_of_ones(length: int) -> Chain:
    """Reaches 2^length - 1. Its squarings are not wasted if the exponent begins with that run."""
    chain, ones = [], 1
    for bit in f"{length:b}"[1:]:
        run = (1 << ones) - 1
        chain += [(run << shift, run << shift) for shift in range(ones)] + [(run << ones, run)]
        ones *= 2
        if bit == "1":
            run = (1 << ones) - 1
            chain += [(run, run), (2 * run, 1)]
            ones += 1
    return chain


def _by_windows(exponent: int, start: Chain) -> Chain:
    """From the top bit, always takes the longest window that is an odd power made by `start`."""
    known = {1, *(left + right for left, right in start)}
    windows = [f"{each:b}" for each in sorted(known, reverse=True) if each % 2]
    bits, chain, reached, at = f"{exponent:b}", list(start), 0, 0
    while at < len(bits):
        window = next((each for each in windows if bits.startswith(each, at)), "0")
        if reached:
            chain += [(reached << shift, reached << shift) for shift in range(len(window))]
            reached <<= len(window)
            if window != "0":
                chain.append((reached, int(window, 2)))
        reached += int(window, 2)
        at += len(window)
    return _without_waste(chain, exponent)


def _without_waste(chain: Chain, exponent: int) -> Chain:
    first = {left + right: (left, right) for left, right in reversed(chain)}
    needed, kept = {exponent}, []
    for made in sorted(first, reverse=True):
        if made in needed:
            needed.update(first[made])
            kept.append(first[made])
    return kept[::-1]


def _allocate(chain: Chain, free: Iterable[int]) -> list[Product] | None:
    """The first power is value 0. None if too many powers are alive at once."""
    last_use = {power: line for line, pair in enumerate(chain) for power in pair}
    places, spare, program = {1: 0}, list(free), []
    for line, (left, right) in enumerate(chain):
        spare += [places[power] for power in {left, right} if last_use[power] == line]
        if not spare:
            return None
        places[left + right] = spare.pop()
        program.append(Product(places[left + right], places[left], places[right]))
    return program


def power_program(exponent: int, free: Sequence[int]) -> list[Product]:
    """Raises value 0 to a positive power, which its last product holds. It may overwrite value 0
    and those in `free`. Sliding windows suit random primes, and runs of ones the standard ones."""
    leading_ones = len(list(itertools.takewhile("1".__eq__, f"{exponent:b}")))
    starts = [_run_of_ones(leading_ones), *map(_odd_powers, range(1, 2 * len(free), 2))]
    programs = (_allocate(_by_windows(exponent, start), free) for start in starts)
    return min((each for each in programs if each is not None), key=len)
