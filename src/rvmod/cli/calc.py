"""`rvmod calc`: one operation through the C kernels."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rvmod.cli.options import Backend, NumberSystem, integer
from rvmod.errors import InputError

if TYPE_CHECKING:
    from rvmod.native.library import Modulus

# So that a negative number is not taken for an option.
TAKES_NEGATIVES = {"ignore_unknown_options": True}

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Compute through the C kernels."
)

Number = Annotated[str, typer.Argument(help="Decimal, or hexadecimal after 0x.")]
Parameters = Annotated[
    Path | None, typer.Option("--params", metavar="FILE", help="A PMNS from `rvmod params`.")
]


def _modulus(m: str, system: str, backend: str | None, file: Path | None) -> "Modulus":
    from rvmod.cli.progress import lattice_progress
    from rvmod.documents import chosen
    from rvmod.native.choosing import FASTEST, SYSTEMS, fastest_form, fastest_system
    from rvmod.native.library import PMNS_BACKENDS, RNS_BACKENDS, library
    from rvmod.params.pmns import load_pmns
    from rvmod.params.pmns_search import generate

    p, system = integer(m), chosen("system", system, SYSTEMS)
    system = "pmns" if file else system
    if backend:
        backend = chosen("back end", backend, PMNS_BACKENDS if system == "pmns" else RNS_BACKENDS)
    if (fastest_system(library(), p, backend) if system == FASTEST else system) == "rns":
        return library().rns(p, backend=backend)
    form = fastest_form(library(), p.bit_length(), backend)
    parameters = load_pmns(file) if file else generate(p, form, progress=lattice_progress())
    if file and parameters.p != p:
        raise InputError(f"{file.name} is for another modulus.")
    return library().pmns(parameters, backend)


def _show(result: int, modulus: "Modulus") -> None:
    print(result)
    if sys.stderr.isatty():
        print(f"system: {modulus.system}, back end: {modulus.backend}", file=sys.stderr)


@app.command(context_settings=TAKES_NEGATIVES)
def mul(
    a: Number,
    b: Number,
    m: Number,
    system: NumberSystem = "fastest",
    backend: Backend = None,
    params: Parameters = None,
) -> None:
    """Print A B modulo M."""
    factors, modulus = (integer(a), integer(b)), _modulus(m, system, backend, params)
    _show(modulus.multiply(*factors), modulus)


@app.command("pow", context_settings=TAKES_NEGATIVES)
def power(
    a: Number,
    e: Number,
    m: Number,
    system: NumberSystem = "fastest",
    backend: Backend = None,
    params: Parameters = None,
) -> None:
    """Print A to the power E modulo M."""
    from rvmod.native.inversion import Inverter

    base, exponent, modulus = integer(a), integer(e), _modulus(m, system, backend, params)
    base = Inverter(modulus.p).invert(base) if exponent < 0 else base
    _show(modulus.power(base, abs(exponent)), modulus)


@app.command(context_settings=TAKES_NEGATIVES)
def inv(
    a: Number,
    m: Number,
    system: NumberSystem = "rns",
    method: Annotated[
        str | None, typer.Option(metavar="plus-minus|fermat", help="[default: plus-minus in RNS]")
    ] = None,
    word_bits: Annotated[int, typer.Option(metavar="N", help="Of the RNS moduli: 17 to 64.")] = 63,
    params: Parameters = None,
    circuit: Annotated[
        bool, typer.Option("--circuit", help="Simulate the inverter circuit, and give its cycles.")
    ] = False,
    waveform: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the circuit's signals as VCD.")
    ] = None,
) -> None:
    """Print the inverse of A modulo M."""
    from rvmod.documents import chosen
    from rvmod.native.choosing import SYSTEMS
    from rvmod.native.inversion import METHODS, NO_INVERSE_OF_ZERO, Inverter

    operand, how = integer(a), chosen("method", method or METHODS[0], METHODS)
    is_rns = chosen("system", system, SYSTEMS) != "pmns" and not params
    if waveform and not circuit:
        raise InputError("--waveform needs --circuit.")
    if circuit:
        from rvmod.hardware.inverter.simulation import invert

        if not is_rns:
            raise InputError("the circuit inverts only in RNS.")
        inverse, cycles = invert(operand, integer(m), how, word_bits, waveform)
        print(inverse)
        print(f"{cycles} cycles", file=sys.stderr)
        return
    if is_rns:
        print(Inverter(integer(m), how, word_bits).invert(operand))
        return
    if method and how != "fermat":
        raise InputError("a PMNS inverts only by Fermat's method.")
    modulus = _modulus(m, system, None, params)
    if operand % modulus.p == 0:
        raise InputError(NO_INVERSE_OF_ZERO)
    _show(modulus.power(operand, modulus.p - 2), modulus)
