"""CuPy's spellings of devices, streams and events. They work on the CPU device too."""

from .. import _core
from . import runtime as runtime


class Device(_core.Device):
    """A device by its position in `cutwater.devices()`, or the current one."""

    def __init__(self, device: _core.Device | str | int | None = None) -> None:
        super().__init__(_core.Device.current() if device is None else device)

    @property
    def id(self) -> int:
        """Its position in `cutwater.devices()`."""
        return _core.devices().index(self)

    @property
    def compute_capability(self) -> str:
        """Such as '90'."""
        return str(self.architecture)

    @property
    def mem_info(self) -> tuple[int, int]:
        """The bytes that are free, and the total."""
        return _core.memory_pool(self).free, self.total_memory

    def use(self) -> None:
        """Makes it the default device, for all threads."""
        _core.configure(device=self)


class Event(_core.Event):
    """A point in a stream. Each can be timed."""

    def __init__(self, block: bool = False, disable_timing: bool = False) -> None:
        super().__init__()

    @property
    def done(self) -> bool:  # type: ignore[override]
        """Whether the work before the latest record has ended."""
        return super().done()

    def record(self, stream: "_core._StreamLike | _NullStream | None" = None) -> None:
        """Marks the end of the stream, by default the current one."""
        super().record(None if isinstance(stream, _NullStream) else stream)


class _NullStream:
    """CUDA's null stream waits for the others, so synchronizing it is synchronizing the device."""

    def synchronize(self) -> None:
        _core.synchronize()

    def record(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event


class Stream(_core.Stream):
    """A stream on the current device. Each is non-blocking, and still waits for work on the same memory."""

    null = _NullStream()

    def __init__(self, *, non_blocking: bool = False, priority: int = 0) -> None:
        super().__init__(priority=priority)

    @property
    def ptr(self) -> int:
        """The `CUstream`, or 0 on the CPU device."""
        return self.native_handle

    def record(self, event: Event | None = None) -> Event:
        """Records the event, or a new one, and returns it."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: _core.Event) -> None:
        """Makes later work on this stream wait for the event."""
        self.wait(event)


def get_current_stream() -> _core.Stream:
    """The stream that this thread's work goes to."""
    return _core.Stream.current()


def get_elapsed_time(start_event: _core.Event, end_event: _core.Event) -> float:
    """Waits for both events, and gives the milliseconds between them."""
    return 1000 * end_event.seconds_since(start_event)


def is_available() -> bool:
    """Whether there is a GPU. Without one, arrays are on the CPU device."""
    return _core.devices()[0].kind == "cuda"


class MemoryPool:
    """The pool of whichever device is current. `cutwater.memory_pool` offers more."""

    def used_bytes(self) -> int:
        """What live arrays asked for."""
        return _core.memory_pool().in_use

    def total_bytes(self) -> int:
        """What the pool holds, in use or not."""
        return _core.memory_pool().reserved

    def free_bytes(self) -> int:
        """What the pool holds beyond what is in use."""
        return self.total_bytes() - self.used_bytes()

    def free_all_blocks(self) -> None:
        """Gives cached memory back to the device."""
        _core.memory_pool().trim()

    def get_limit(self) -> int:
        """The most that the pool may hold, or 0 for no limit."""
        return _core.memory_pool().limit or 0

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """Limits the pool to `size` bytes, or to a fraction of the device's. Zero lifts the limit."""
        if fraction is not None:
            size = int(fraction * _core.Device.current().total_memory)
        _core.memory_pool().limit = size or None
