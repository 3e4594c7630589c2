"""`RawKernel` and `RawModule`. They compile at first use, on each device, and their launches are checked."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import Sequence
from typing import IO, NamedTuple

import numpy as np

from .. import _core, errors
from .._array.pointers import MemoryPointer, data_of
from .._base.arguments import one_of
from .._base.orders import is_column_major
from .._base.types import StreamLike, Varied, is_complex, kind
from .._core import Array, Device, Kernel, Module
from .sources import compiled

_INTEGERS = {
    "bool": "?",
    "char": "b",
    "signed char": "b",
    "unsigned char": "B",
    "short": "h",
    "unsigned short": "H",
    "int": "i",
    "unsigned int": "I",
    "long": "l",
    "unsigned long": "L",
    "long long": "q",
    "unsigned long long": "Q",
}

# The types whose elements a launch checks. Any other is a record of the program's own.
_KNOWN = re.compile(
    r"void|(u?(char|short|int|long|longlong)|float|double)([1-4](_\d+a)?)?|__(half|nv_\w+?)2?|(\w+::)*complex"
)


class _Parameter(NamedTuple):
    is_pointer: bool
    is_number: bool
    element: str  # The type, or what it points to.


def _parameters_of(kernel: Kernel) -> list[_Parameter]:
    text, count = kernel.signature, 1
    while count:  # Commas between brackets part no parameters.
        text, count = re.subn(r"<[^<>]*>", "", text)
    text = re.sub(r"\((\*[^()]*)\)\s*(\([^()]*\))?", r"\1", text)  # Nor do those of a function pointer.
    parameters = []
    for declaration in filter(None, text[text.rfind("(") + 1 : -1].split(", ")):
        words = [word for word in declaration.partition("*")[0].split() if word not in ("const", "volatile")]
        is_pointer = "*" in declaration
        element = " ".join(words if is_pointer else words[:-1])
        if declaration.count("*") > 1:
            element = "unsigned long long"  # An address.
        parameters.append(
            _Parameter(is_pointer, not is_pointer and element in (*_INTEGERS, "float", "double"), element)
        )
    return parameters


def _for_pointer(array: Array, element: str) -> object:
    """The same memory, where the kernel plainly means to see its bytes as another type."""
    if not array.is_contiguous and is_column_major(array):
        array = array.T
    if not array.is_contiguous:
        return array  # The launch refuses it, since a kernel cannot know its strides.
    if element in _INTEGERS:
        dtype = np.dtype(_INTEGERS[element])
        is_same_size = dtype.itemsize == array.itemsize and kind(array) in "biu"
        if dtype != array.dtype and (is_same_size or element.endswith("char")):
            return array.reshape(-1).view(dtype)
    elif array.dtype == np.float16 if element == "float16" else not _KNOWN.fullmatch(element):
        return array.reshape(-1).view(np.uint8)
    elif element == {8: "float", 16: "double"}.get(array.itemsize) and is_complex(array):
        return array.reshape(-1).view(array.real.dtype)
    return array


def _converted(argument: object, parameter: _Parameter) -> object:
    if isinstance(argument, Array):
        if parameter.is_number and argument.size == 1:
            return argument.item()
        return _for_pointer(argument, parameter.element) if parameter.is_pointer else argument
    if isinstance(argument, MemoryPointer):
        return _core.unchecked(argument._bytes())
    if isinstance(argument, np.ndarray) and argument.size == 1 and argument.dtype.names is None:
        argument = argument.reshape(())[()]
    if parameter.is_pointer and isinstance(argument, int | np.integer):
        return _core.unchecked(np.uint64(argument)) if argument else None
    return argument


def _sizes(given: Varied) -> Varied:
    """Programs often compute a grid with `/` and `ceil`."""
    if not isinstance(given, tuple | list):
        return given
    return tuple(
        int(each) if isinstance(each, float | np.floating) and each == int(each) else each for each in given
    )


class RawModule:
    """CUDA C++ `code`, or the PTX or cubin at `path`. `get_function` finds a template's instances too."""

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | os.PathLike[str] | None = None,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Sequence[str] | None = None,
        jitify: bool = False,
    ) -> None:
        if (code is None) == (path is None):
            raise errors.TypeError("RawModule: Exactly one of `code` and `path` must be given.")
        one_of("RawModule: `backend`", backend, ("nvrtc", "nvcc"))
        self.code, self.file_path, self.options, self.backend = code, path, tuple(options), backend
        self.enable_cooperative_groups, self.name_expressions = enable_cooperative_groups, name_expressions
        self.__setstate__({})

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._modules: dict[Device, Module] = {}
        self._lock = threading.Lock()  # Two copies on a device would each have variables of their own.

    def _on(self, device: Device) -> Module:
        with self._lock:
            if device not in self._modules:
                if self.code is None:
                    module = _core.load(os.fspath(self.file_path or ""), device, None, False)
                else:
                    module = compiled(self.code, self.options, device, "raw")
                for name in self.name_expressions or ():
                    module.kernel(name)  # A later instance would move the variables.
                self._modules[device] = module
            return self._modules[device]

    def compile(self, log_stream: IO[str] | None = None) -> None:
        """Compiles now, for the current device, and writes any warnings to the stream."""
        log = self._on(Device.current()).log
        if log_stream is not None:
            log_stream.write(log)

    def get_function(self, name: str) -> RawKernel:
        """A kernel by its name in the source, such as 'scale<float>'."""
        kernel = RawKernel(self.code or "", name)
        kernel._module = self
        return kernel

    def get_global(self, name: str) -> MemoryPointer:
        """The place of a `__device__` or `__constant__` variable on the current device."""
        return data_of(self._on(Device.current())._symbol_bytes(name))


class RawKernel:
    """The kernel `name` of CUDA C++ `code`. Call it as `kernel(grid, block, arguments, shared_mem=0)`.

    Numbers are converted to their parameters' types. An array of the wrong type, or with gaps, is refused.
    """

    def __init__(
        self,
        code: str,
        name: str,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        *,
        enable_cooperative_groups: bool = False,
        jitify: bool = False,
    ) -> None:
        self.name = name
        self._module = RawModule(
            code=code, options=options, backend=backend, enable_cooperative_groups=enable_cooperative_groups
        )
        self._kernels: dict[Device, tuple[Kernel, list[_Parameter]]] = {}
        self.max_dynamic_shared_size_bytes = 48 << 10  # A launch may have more without setting it.
        self.preferred_shared_memory_carveout = -1

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kernels": {}}

    code = property(lambda self: self._module.code, doc="Its module's source.")
    options = property(lambda self: self._module.options, doc="The compiler's options.")
    backend = property(lambda self: self._module.backend, doc="As it was given. NVRTC compiles for either.")
    max_threads_per_block = property(lambda self: self.kernel.attributes.max_threads, doc="In a block.")
    num_regs = property(lambda self: self.kernel.attributes.registers, doc="For each thread.")
    local_size_bytes = property(lambda self: self.kernel.attributes.local_bytes, doc="For each thread.")
    shared_size_bytes = property(lambda self: self.kernel.attributes.static_shared, doc="What it declares.")

    @property
    def attributes(self) -> dict[str, int]:
        """What it uses, under CuPy's names."""
        names = ["max_threads_per_block", "num_regs", "local_size_bytes", "shared_size_bytes"]
        names += ["max_dynamic_shared_size_bytes", "preferred_shared_memory_carveout"]
        return {name: getattr(self, name) for name in names}

    @property
    def kernel(self) -> Kernel:
        """The compiled kernel for the current device."""
        return self._on(Device.current())[0]

    def _on(self, device: Device) -> tuple[Kernel, list[_Parameter]]:
        with contextlib.suppress(KeyError):
            return self._kernels[device]
        kernel = self._module._on(device).kernel(self.name)
        if self.preferred_shared_memory_carveout >= 0:
            kernel.prefer_shared(self.preferred_shared_memory_carveout)
        return self._kernels.setdefault(device, (kernel, _parameters_of(kernel)))

    def compile(self, log_stream: IO[str] | None = None) -> None:
        """Compiles now, for the current device, and writes any warnings to the stream."""
        self._module.compile(log_stream)
        self._on(Device.current())

    def __call__(
        self,
        grid: Varied,
        block: Varied,
        args: Sequence[object],
        shared_mem: int | None = 0,
        stream: StreamLike | None = None,
    ) -> None:
        kernel, parameters = self._on(
            next((each.device for each in args if isinstance(each, Array)), None) or Device.current()
        )
        # CUDA ignores arguments beyond the last parameter. Code without a signature has none listed.
        given = map(_converted, args, parameters) if parameters else args
        cooperative = bool(self._module.enable_cooperative_groups)
        kernel(
            *given,
            grid=_sizes(grid),
            block=_sizes(block),
            shared=shared_mem or 0,
            stream=stream,
            cooperative=cooperative,
        )
