"""`rvmod params`, `rvmod sign` and `rvmod bench`."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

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
        typer.Option(
            metavar="NAME",
            help="matrix, toeplitz, phi-52, toeplitz-52 or two-words. [default: by size]",
        ),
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
        f"{system.p.bit_length():,} bits: {system}, rho < 2^{system.rho.bit_length()}, "
        f"{system.additions} additions. Its bounds are proved."
    )
    if out:
        write_whole(out, system.as_json())
    if c:
        write_whole(c, pmns_source.source(system, name))
    if not (out or c or load):
        print("Nothing was saved; --out and --c do that.")


def _signature_files(key: Path, files: Sequence[Path], out: Path) -> list[Path]:
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} does not exist, or is not a file.")
    is_folder = len(files) > 1 or out.is_dir()
    if is_folder and out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder for several files, and {out} is a file.")
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: its folder does not exist.")
    targets = [out / f"{file.name}.sig" for file in files] if is_folder else [out]
    given, written = {each.resolve() for each in (key, *files)}, set()
    for target in targets:
        if target.resolve() in given:
            raise InputError(f"--out would overwrite {target}.")
        if target in written:
            raise InputError(f"two files have the same name, so both would be signed as {target}.")
        written.add(target)
    return targets


def sign(
    key: Annotated[Path, typer.Argument(help="An RSA private key in PEM form.")],
    files: Annotated[list[Path], typer.Argument(help="Several are signed as a batch.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="The signature, or a folder for each NAME.sig.")
    ],
    system: NumberSystem = "fastest",
    backend: Backend = None,
    threads: Annotated[
        int, typer.Option(min=1, max=64, metavar="N", help="They share the primes' powers.")
    ] = 1,
) -> None:
    """Sign files by RSA-CRT (PKCS #1 v1.5, SHA-256). This is research code."""
    from rvmod.documents import chosen
    from rvmod.native.choosing import FASTEST, SYSTEMS
    from rvmod.native.library import PMNS_BACKENDS, RNS_BACKENDS, library
    from rvmod.native.rsa import Signer, fastest_moduli, prime_moduli, read_key

    system, secret = chosen("system", system, SYSTEMS), read_key(key)
    if backend:
        backend = chosen("back end", backend, PMNS_BACKENDS if system == "pmns" else RNS_BACKENDS)
    targets, contents = _signature_files(key, files, out), (file.read_bytes() for file in files)
    if system == FASTEST:
        moduli = fastest_moduli(library(), secret, len(files), backend)
        signatures = Signer(moduli, secret.public_exponent).sign_batch(contents, threads)
    else:
        signer = Signer(prime_moduli(library(), secret, system, backend), secret.public_exponent)
        signatures = [signer.sign(content, threads) for content in contents]
    targets[0].parent.mkdir(exist_ok=True)
    for target, signature in zip(targets, signatures, strict=True):
        target.write_bytes(signature)


def _write_csv(file: Path, rows: Sequence[dict[str, Any]]) -> None:
    columns = dict.fromkeys(key for row in rows for key in row)
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, [*columns], lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})


def _timed_rows(bits: Sequence[int], rsa: bool, s2n_folder: Path | None) -> list[dict[str, Any]]:
    from rvmod.analysis import native
    from rvmod.cli.progress import lattice_progress
    from rvmod.native import benchmark, s2n_bignum

    s2n = s2n_bignum.find(s2n_folder)
    if s2n and not benchmark.can_run_s2n_bignum():
        typer.echo("This CPU lacks ADX, so s2n-bignum is left out.", err=True)
        s2n = None
    compared, large = (native.published()[name] for name in ("comparison", "large_primes"))
    sizes = dict.fromkeys(bits or ([] if rsa else sorted(compared["bits"] + large["bits"])))
    passes: list[list[dict[str, Any]]] = [[] for _ in range(benchmark.PASSES)]
    for number, rows in enumerate(passes, 1):
        timing = f"Pass {number} of {len(passes)}: timing"
        for size in sizes:
            typer.echo(f"{timing} products and squares of {size:,} bits", err=True)
            additions = (compared if size in compared["bits"] else large)["additions"]
            rows += benchmark.time_products(size, additions, lattice_progress(), s2n)
        for count in benchmark.RSA_PRIMES if rsa or not bits else ():
            typer.echo(f"{timing} RSA with {count} primes", err=True)
            rows += benchmark.time_signatures(count, lattice_progress(), s2n)
    machine = benchmark.describe_machine(s2n)
    return [row | {"machine": machine} for row in benchmark.least_disturbed(passes)]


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
    s2n_folder: Annotated[
        Path | None,
        typer.Option(
            "--s2n-bignum", metavar="DIR", help="Its source, or AWS-LC's. [default: Cargo's copy]"
        ),
    ] = None,
    estimates: Annotated[
        bool, typer.Option("--estimates", help="Instead, ask llvm-mca about the AVX-512 loops.")
    ] = False,
) -> None:
    """Time the native kernels beside GMP, OpenSSL and s2n-bignum."""
    from rich.console import Console

    from rvmod.analysis import native
    from rvmod.analysis.table import print_table
    from rvmod.native.estimates import estimate

    if figure and figure.suffix not in (".png", ".svg", ".pdf"):
        raise InputError("--figure must end in .png, .svg or .pdf.")
    if estimates and (bits or rsa or figure or s2n_folder):
        raise InputError("--estimates times nothing, so it goes only with --csv.")
    for file in filter(None, (csv_file, figure)):
        if file.is_dir():
            raise InputError(f"cannot write {file}: it is a folder.")
        file.parent.mkdir(parents=True, exist_ok=True)
    rows = estimate() if estimates else _timed_rows(bits or [], rsa, s2n_folder)
    if csv_file:
        _write_csv(csv_file, rows)
    for table in [native.estimates(rows)] if estimates else native.tables(rows, rows[0]["machine"]):
        print_table(table, Console(), most_rows=len(rows))
    if figure:
        native.draw(rows, rows[0]["machine"]).savefig(figure, dpi=150)
