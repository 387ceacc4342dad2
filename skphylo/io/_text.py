"""Text from and to paths, open files and the standard streams."""

import errno
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson

from skphylo._resources import require_memory
from skphylo.exceptions import InputError, ParseError

Source = str | os.PathLike[str] | IO[Any]
Destination = Source | None
PARTIAL_SUFFIX = ".skphylo-partial"


def name_of(source: Destination) -> str:
    """What a message calls a path or an open file."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else ""


def suffix_of(source: Destination) -> str:
    """The extension in lower case, without its dot and without ``.gz``."""
    return Path(name_of(source).lower().removesuffix(".gz")).suffix[1:]


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Put the file's name in front of the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        if (name := name_of(source)) and not str(error).startswith(f"{name}: "):
            error.args = (f"{name}: {error}",)
        raise


def read_text(source: Source) -> str:
    """Read UTF-8 text, gzipped or not, from a path, an open file, or ``"-"`` for standard input.

    Lines end in ``\\n``, and there is no byte-order mark.

    Examples
    --------
    >>> read_text(io.BytesIO(b"a\\r\\nb"))
    'a\\nb'
    """
    with naming(source):
        if isinstance(source, str | os.PathLike):
            return decode(sys.stdin.buffer.read() if source == "-" else read_bytes(Path(source)))
        if not hasattr(source, "read"):
            raise InputError(f"expected a path or an open file, but got an object of the type {type(source).__name__}")
        return decode(source.read())


def read_bytes(path: Path) -> bytes:
    """The content of a file, unless it is too large to parse."""
    _require_room(path.stat().st_size)
    return path.read_bytes()


def _require_room(n_bytes: int) -> None:
    require_memory(8 * n_bytes, f"reading {n_bytes / 1e9:,.1f} GB of text", "split it, or keep only the variable sites")


def _decompress(data: bytes) -> bytearray:
    content = bytearray()
    with gzip.open(io.BytesIO(data)) as file:
        while chunk := file.read(2**24):
            _require_room(len(content))
            content += chunk
    return content


def decode(data: bytes | str) -> str:
    """The text of a file's content: see `read_text`."""
    try:
        if isinstance(data, bytes):
            data = (_decompress(data) if data.startswith(b"\x1f\x8b") else data).decode()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ParseError(f"the gzip file is damaged or cut short ({error})") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParseError(f"line {line} is not UTF-8 text: save the file as plain text, in UTF-8") from None
    return io.IncrementalNewlineDecoder(None, translate=True).decode(data.removeprefix("\ufeff"), final=True)


def format_numbers(numbers: np.ndarray, separator: str) -> str:
    """A row of finite numbers, each with the fewest digits that give it back: ten times as fast as ``repr``."""
    array = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return array[1:-1].decode().replace(",", separator)


def refuse_overwriting(inputs: Iterable[Destination], outputs: Iterable[Destination]) -> None:
    """Raise if an output is one of the inputs, under whatever name."""

    def identities(files: Iterable[Destination]) -> dict[tuple[int, int], str]:
        paths = [os.fspath(file) for file in files if isinstance(file, str | os.PathLike) and os.path.isfile(file)]
        return {((status := os.stat(path)).st_dev, status.st_ino): path for path in paths}

    if written := identities(outputs):
        for identity in identities(inputs).keys() & written.keys():
            raise InputError(f"{written[identity]}: this is an input, so it cannot be an output too")


@contextmanager
def atomic_write(destination: Destination, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Collect what the block writes, and deliver all of it or, if the block fails, none of it.

    Parameters
    ----------
    destination : path, open file, "-" or None
        The last two mean standard output. A path that ends in ``.gz`` is compressed.
    binary : bool
        Whether the block writes bytes, and not text.

    Examples
    --------
    >>> with atomic_write(None) as file:
    ...     print("(a,b,c);", file=file)
    (a,b,c);
    """
    buffer: IO[Any] = io.BytesIO() if binary else io.StringIO()
    yield buffer
    data = buffer.getvalue()  # type: ignore[attr-defined]
    if destination is None or destination == "-":
        destination = sys.stdout.buffer if binary else sys.stdout
    if isinstance(destination, str | os.PathLike):
        data = data if binary else data.encode(errors="backslashreplace")
        _replace(Path(destination), gzip.compress(data, 6, mtime=0) if Path(destination).suffix == ".gz" else data)
    else:
        wants_bytes = isinstance(destination, io.RawIOBase | io.BufferedIOBase) and not binary
        destination.write(data.encode() if wants_bytes else data)
        destination.flush()


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    partial = target.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(data)
        if target.exists():
            if not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if partial.exists():
            partial.unlink()


def write_text(text: str, destination: Destination) -> None:
    """Write text atomically."""
    with atomic_write(destination) as file:
        file.write(text)
