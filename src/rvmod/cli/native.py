"""`rvmod params`, `rvmod sign` and `rvmod bench`."""

import csv
import re
from pathlib import Path
from typing import Annotated

import typer

from rvmod.cli.options import Backend, NumberSystem, integer
from rvmod.errors import InputError


def params(
    prime: Annotated[str | None, typer.Argument(help="Decimal, or hexadecimal after 0x.")] = None,
    bits: Annotated[
        int | None,
        typer.Option(min=128, max=8192, metavar="N", help="Take a seeded prime instead."),
    ] = None,
    form: Annotated[
        str | None,
        typer.Option(metavar="matrix|toeplitz|phi-52|two-words", help="[default: by size]"),
    ] = None,
    additions: Annotated[int, typer.Option(metavar="N", help="Allowed before a product.")] = 0,
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check a saved file instead.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the parameters.")] = None,
    c: Annotated[Path | None, typer.Option("--c", metavar="FILE", help="Write them as C.")] = None,
    name: Annotated[str, typer.Option(help="Of the parameters in C.")] = "pmns_parameters",
) -> None:
    """Generate a PMNS for a prime, and prove its bounds."""
    from rvmod.cli.progress import lattice_progress
    from rvmod.documents import chosen
    from rvmod.params import pmns_source
    from rvmod.params.pmns import load_pmns
    from rvmod.params.pmns_search import FORMS, generate
    from rvmod.params.primes import seeded_prime
    from rvmod.results.files import write_whole

    if [prime, bits, load].count(None) != 2:
        raise InputError("give one of a prime, --bits and --load.")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise InputError(f'--name must be a name in C, and "{name}" is not.')
    for file in filter(None, (out, c)):
        if not file.parent.is_dir():
            raise InputError(f"cannot write {file}: its folder does not exist.")
    form = chosen("form", form, FORMS) if form else None
    if load:
        system = load_pmns(load)
    else:
        p = seeded_prime(bits) if bits else integer(prime or "")
        system = generate(p, form, additions, lattice_progress())
    print(
        f"{system.p.bit_length():,} bits: {system.shape}, rho < 2^{system.rho.bit_length()}, "
        f"{system.additions} additions. Its bounds are proved."
    )
    if out:
        write_whole(out, system.as_json())
    if c:
        write_whole(c, pmns_source.source(system, name))
    if not (out or c or load):
        print("Nothing was saved; --out and --c do that.")


def sign(
    key: Annotated[Path, typer.Argument(help="An RSA private key in PEM form.")],
    file: Path,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Gets the signature.")],
    system: NumberSystem = "rns",
    backend: Backend = None,
    threads: Annotated[
        int, typer.Option(min=1, max=64, metavar="N", help="At most one a prime.")
    ] = 1,
) -> None:
    """Sign a file by RSA-CRT (PKCS #1 v1.5, SHA-256). This is research code."""
    from rvmod.documents import chosen
    from rvmod.native.library import library
    from rvmod.native.rsa import Signer, prime_moduli, read_key

    system, secret = chosen("system", system, ("rns", "pmns")), read_key(key)
    if not file.is_file():
        raise InputError(f"{file} does not exist, or is not a file.")
    if out.resolve() in (key.resolve(), file.resolve()):
        raise InputError(f"--out would overwrite {out}.")
    signer = Signer(prime_moduli(library(), secret, system, backend), secret.public_exponent)
    out.write_bytes(signer.sign(file.read_bytes(), threads))


def bench(
    bits: Annotated[
        list[int] | None,
        typer.Option(min=64, max=8192, metavar="N", help="[default: the papers' sizes, and RSA]"),
    ] = None,
    rsa: Annotated[bool, typer.Option("--rsa", help="Time RSA-4096 signatures.")] = False,
    csv_file: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write every row.")
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plot the products: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Time the native kernels beside GMP and OpenSSL."""
    from rich.console import Console

    from rvmod.analysis import native
    from rvmod.analysis.table import print_table
    from rvmod.cli.progress import lattice_progress
    from rvmod.native import benchmark

    if figure and figure.suffix not in (".png", ".svg", ".pdf"):
        raise InputError("--figure must end in .png, .svg or .pdf.")
    for file in filter(None, (csv_file, figure)):
        file.parent.mkdir(parents=True, exist_ok=True)
    compared, large = (native.published()[name] for name in ("comparison", "large_primes"))
    sizes = dict.fromkeys(bits or ([] if rsa else compared["bits"] + large["bits"]))
    source, rows = benchmark.describe_machine(), []
    for size in sizes:
        typer.echo(f"Timing products of {size:,} bits", err=True)
        additions = (compared if size in compared["bits"] else large)["additions"]
        rows += benchmark.time_products(size, additions, lattice_progress())
    for count in benchmark.RSA_PRIMES if rsa or not bits else ():
        typer.echo(f"Timing RSA with {count} primes", err=True)
        rows += benchmark.time_signatures(count, lattice_progress())
    for table in native.tables(rows, source):
        print_table(table, Console(), most_rows=len(rows))
    if csv_file:
        with csv_file.open("w", newline="", encoding="utf-8") as stream:
            writer = csv.DictWriter(stream, [*rows[0], "machine"], lineterminator="\n")
            writer.writeheader()
            writer.writerows(row | {"machine": source} for row in rows)
    if figure:
        native.draw(rows, source).savefig(figure, dpi=150)
