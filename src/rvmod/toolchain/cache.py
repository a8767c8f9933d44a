"""Builds that are kept under a hash of everything that went into them."""

import functools
import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from rvmod import paths


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else repr(part).encode()
        hasher.update(b"%d:" % len(content) + content)
    return hasher.hexdigest()[:32]


@functools.cache
def _file_digest(path: Path, _stamp: tuple[int, int]) -> str:
    hasher = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            hasher.update(chunk)
    return hasher.hexdigest()


def file_digest(path: Path) -> str:
    """What `sha256sum` prints."""
    status = path.stat()
    return _file_digest(path, (status.st_ctime_ns, status.st_size))


def file_digests(files: Iterable[Path], start: Path) -> dict[str, str]:
    return {paths.location(file, start): file_digest(file) for file in sorted(files)}


def sources_digest(folder: Path, suffixes: Iterable[str] = (".c", ".h", ".cpp", ".hpp")) -> str:
    files = sorted(path for path in folder.rglob("*") if path.suffix in suffixes)
    return digest(*((str(path.relative_to(folder)), file_digest(path)) for path in files))


def cached(kind: str, inputs: Iterable[object], build: Callable[[Path], object]) -> Path:
    """The folder that `build` filled for these inputs. It appears whole or not at all."""
    folder = paths.cache() / kind / digest(*inputs)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(folder)
    return folder


def afresh(kind: str, name: str, build: Callable[[Path], object]) -> Path:
    """For a build whose inputs cannot all be known. It always runs, in a scratch folder, and the
    file `name` that it makes there is kept under a hash of its content."""
    with tempfile.TemporaryDirectory(prefix="rvmod-") as scratch:
        build(Path(scratch))
        made = Path(scratch) / name
        inputs = [name, made.read_bytes()]
        return cached(kind, inputs, lambda folder: shutil.copy(made, folder)) / name


def lasting_digest(path: Path) -> str:
    """Of a large file that seldom changes, so that each run need not read it again."""
    status = path.stat()
    stamp = (path.resolve(), status.st_ino, status.st_ctime_ns, status.st_size)
    folder = cached("digests", stamp, lambda to: (to / "sha256").write_text(file_digest(path)))
    return (folder / "sha256").read_text()
