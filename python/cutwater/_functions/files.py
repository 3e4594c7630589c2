"""Arrays to and from the host, files and text. NumPy reads and writes the text."""

from __future__ import annotations

import contextlib
import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, TypeAlias

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of
from .._base.types import ArrayLike, DeviceLike, HostArray, Order, StreamLike, Varied
from .._core import Array
from .conversion import asarray

# fmt: off
__all__ = [
    "NpzFile", "array2string", "array_repr", "array_str", "asnumpy", "format_float_positional",
    "format_float_scientific", "frombuffer", "fromfile", "fromiter", "fromstring", "genfromtxt", "load",
    "loadtxt", "save", "savetxt", "savez", "savez_compressed",
]
# fmt: on

_File: TypeAlias = "str | os.PathLike[str] | IO[bytes]"


def asnumpy(
    a: ArrayLike,
    stream: StreamLike | None = None,
    order: Order = "C",
    out: HostArray | None = None,
    *,
    blocking: bool = True,
) -> HostArray:
    """Waits, and gives an Array's values as a NumPy array. Anything else goes to `numpy.asarray`."""
    if isinstance(a, Array) or hasattr(a, "__cuda_array_interface__"):
        return array_of(a).get(stream, order, out)
    if out is not None:
        raise errors.TypeError("asnumpy: `out` serves only for an Array. Use numpy.copyto.")
    letter: Varied = order
    return np.asarray(a, order=letter)


class NpzFile(Mapping[str, Array]):
    """The arrays of an .npz file by name. Each is read when asked for. A `with` block closes the file."""

    def __init__(self, archive: zipfile.ZipFile, device: DeviceLike) -> None:
        self._archive, self._device = archive, device
        self._members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        self.files = list(self._members)

    def __getitem__(self, name: str) -> Array:
        try:
            with self._archive.open(self._members[name.removesuffix(".npy")]) as member:
                return _core.load(member, self._device, None, False)  # type: ignore[no-any-return]
        except zipfile.BadZipFile as error:
            raise errors.LoadError(f"The member {name!r} is damaged: {error}. Save the file again.") from None

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def close(self) -> None:
        """Closes the file, if `load` opened it."""
        self._archive.close()

    def __enter__(self) -> NpzFile:  # noqa: PYI034
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _is_archive(file: Varied) -> bool:
    if hasattr(file, "read"):
        if not hasattr(file, "seekable") or not file.seekable():
            return False
        place, start = file.tell(), file.read(4)
        file.seek(place)
        return start in (b"PK\3\4", b"PK\5\6")
    if not isinstance(file, str | os.PathLike) or not os.path.isfile(file):
        return False
    with contextlib.suppress(OSError), open(file, "rb") as opened:
        return _is_archive(opened)
    return False


def load(
    file: Varied,
    mmap_mode: str | None = None,
    allow_pickle: bool | None = None,
    *,
    device: DeviceLike = None,
    max_registers: int | None = None,
    line_info: bool = False,
) -> Varied:
    """A Module for PTX, a cubin or a fatbin, an Array for an .npy file, or an `NpzFile`, by the content.

    It takes a path, bytes, an open file or PTX text. `max_registers` and `line_info` apply where a GPU's
    driver assembles PTX. Nothing is ever unpickled, whatever `allow_pickle` says.
    """
    if isinstance(file, bytes) and file.startswith(b"PK"):
        file = io.BytesIO(file)
    if not _is_archive(file):
        return _core.load(file, device, max_registers, line_info)
    try:
        return NpzFile(zipfile.ZipFile(file), device)
    except zipfile.BadZipFile as error:
        raise errors.LoadError(f"The .npz file is damaged: {error}. Save it again.") from None


def save(file: _File, arr: ArrayLike, allow_pickle: bool | None = None) -> None:
    """Writes an array in NumPy's format, to an open file or to a path, which gets '.npy' if it lacks it.

    If it fails, an earlier file at that path is as it was. Nothing is ever pickled.
    """
    _core.save(file, arr)


def _save_archive(
    file: Varied, compression: int, args: tuple[ArrayLike, ...], named: dict[str, ArrayLike]
) -> None:
    members = {f"arr_{number}": each for number, each in enumerate(args)}
    if twice := members.keys() & named.keys():
        raise errors.ValueError(f"savez: two arrays would be named {twice.pop()!r}. Rename one.")
    if not hasattr(file, "write"):
        path = os.path.realpath(os.fspath(file).removesuffix(".npz") + ".npz")
        draft = f"{path}.{os.urandom(6).hex()}"  # A failure leaves an earlier file as it was.
        try:
            with open(draft, "xb") as opened:
                _save_archive(opened, compression, args, named)
            os.replace(draft, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.remove(draft)
        return
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, values in (members | named).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                if isinstance(values, Array) or _holds_arrays(values):
                    save(member, values)
                else:
                    np.save(member, values, allow_pickle=False)


def _holds_arrays(values: object) -> bool:
    return isinstance(values, list | tuple) and any(
        isinstance(each, Array) or _holds_arrays(each) for each in values
    )


def savez(file: _File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes arrays by name to an .npz file. Those without one are 'arr_0' and so on."""
    _save_archive(file, zipfile.ZIP_STORED, args, kwds)


def savez_compressed(file: _File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """As `savez`, compressed."""
    _save_archive(file, zipfile.ZIP_DEFLATED, args, kwds)


def savetxt(fname: Varied, X: ArrayLike, *args: Varied, **kwargs: Varied) -> None:
    """NumPy's `savetxt` of a download."""
    np.savetxt(fname, asnumpy(X), *args, **kwargs)


def loadtxt(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `loadtxt` reads."""
    return asarray(np.loadtxt(*args, **kwargs))


def genfromtxt(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `genfromtxt` reads."""
    return asarray(np.genfromtxt(*args, **kwargs))


def fromfile(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `fromfile` reads."""
    return asarray(np.fromfile(*args, **kwargs))


def frombuffer(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `frombuffer` gives."""
    return asarray(np.frombuffer(*args, **kwargs))


def fromiter(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `fromiter` gives."""
    return asarray(np.fromiter(*args, **kwargs))


def fromstring(*args: Varied, **kwargs: Varied) -> Array:
    """Uploads what NumPy's `fromstring` reads."""
    return asarray(np.fromstring(*args, **kwargs))


def array_repr(arr: Array, *args: Varied, **kwargs: Varied) -> str:
    """NumPy's `array_repr` of a download."""
    return np.array_repr(asnumpy(arr), *args, **kwargs)


def array_str(arr: Array, *args: Varied, **kwargs: Varied) -> str:
    """NumPy's `array_str` of a download."""
    return np.array_str(asnumpy(arr), *args, **kwargs)


def array2string(a: Array, *args: Varied, **kwargs: Varied) -> str:
    """NumPy's `array2string` of a download."""
    return np.array2string(asnumpy(a), *args, **kwargs)


def _number(x: Varied) -> Varied:
    return asnumpy(x)[()]


def format_float_positional(x: Varied, *args: Varied, **kwargs: Varied) -> str:
    """NumPy's `format_float_positional` of a number or a 0-d array."""
    return np.format_float_positional(_number(x), *args, **kwargs)


def format_float_scientific(x: Varied, *args: Varied, **kwargs: Varied) -> str:
    """NumPy's `format_float_scientific` of a number or a 0-d array."""
    return np.format_float_scientific(_number(x), *args, **kwargs)
