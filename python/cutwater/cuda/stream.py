"""CuPy's streams, events and graphs."""

from __future__ import annotations

import threading
from collections.abc import Callable

from .. import _core, errors
from .._base.types import StreamLike, Varied
from .._core import Device

__all__ = ["Event", "ExternalStream", "Graph", "Stream", "get_current_stream", "get_elapsed_time"]


class Event(_core.Event):
    """A point in a stream. Each can be timed."""

    def __init__(self, block: bool = False, disable_timing: bool = False, interprocess: bool = False) -> None:
        if interprocess:
            raise NotImplementedError(
                "An event cannot be shared between processes. Synchronize, and signal on the host."
            )
        super().__init__()

    @property
    def done(self) -> bool:  # type: ignore[override]
        """Whether the work before the latest record has ended."""
        return super().done()

    @property
    def ptr(self) -> int:
        """CuPy's name for `native_handle`."""
        return self.native_handle


class Graph:
    """What `Stream.end_capture` gives."""

    def __init__(self, graph: _core.Graph) -> None:
        self._graph = graph

    def launch(self, stream: StreamLike | None = None) -> None:
        """Enqueues the recorded work."""
        self._graph.replay(stream)

    def upload(self, stream: StreamLike | None = None) -> None:
        """Does nothing, since a graph is ready when its capture ends."""


class _Default:
    """`Stream.null`, which is the default stream of whichever device is current."""

    def __init__(self) -> None:
        self._streams: dict[Device, Stream] = {}

    def __get__(self, instance: object, owner: type) -> Stream:
        device = Device.current()
        return self._streams.get(device) or self._streams.setdefault(device, Stream(null=True))


# The captures that `begin_capture` opened, by their streams. Each thread has its own.
_capturing = threading.local()


class Stream(_core.Stream):
    """A stream on the current device. Each is non-blocking, and still waits for work on the same memory."""

    null = ptds = _Default()
    is_non_blocking = True

    def __init__(
        self,
        null: bool = False,
        non_blocking: bool = False,
        ptds: bool = False,
        priority: int | None = None,
        *,
        same_as: _core.Stream | None = None,
    ) -> None:
        if null or ptds:
            same_as = _core.Stream._default(Device.current())
        if same_as is None:
            super().__init__(priority=priority or 0)
        else:
            super().__init__(same_as=same_as)

    @classmethod
    def from_external(cls, obj: StreamLike) -> Stream:
        """Wraps another library's stream, which the caller must keep."""
        return Stream(same_as=_core.stream_of(obj))

    @property
    def device_id(self) -> int:
        """Its device's number."""
        return self.device.id

    @property
    def done(self) -> bool:
        """Whether its work has ended. It starts what was deferred, and does not wait."""
        return self._is_done()

    def synchronize(self) -> None:
        """Waits for its work. The default one waits for the device, as CUDA's null stream does."""
        if self == _core.Stream._default(self.device):
            self.device.synchronize()
        else:
            super().synchronize()

    def record(self, event: Event | None = None) -> Event:
        """Records the event, or a new one, and returns it."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: _core.Event) -> None:
        """Makes later work on this stream wait for the event."""
        self.wait(event)

    def launch_host_func(self, callback: Callable[[Varied], object], arg: object) -> None:
        """Runs `callback(arg)` on another thread, after the work so far."""
        self.call(lambda: callback(arg))

    def add_callback(self, callback: Callable[[Stream, int, Varied], object], arg: object) -> None:
        """Runs `callback(stream, 0, arg)` on another thread, after the work so far."""
        self.call(lambda: callback(self, 0, arg))

    def begin_capture(self, mode: int | None = None) -> None:
        """Records this thread's work on the stream, instead of running it."""
        capture = _core.capture(self)
        vars(_capturing).setdefault("open", {})[self] = capture, capture.__enter__()

    def is_capturing(self) -> bool:
        """Whether this thread is between `begin_capture` and `end_capture`."""
        return self in vars(_capturing).get("open", ())

    def end_capture(self) -> Graph:
        """Gives the recorded work."""
        if not self.is_capturing():
            raise errors.CaptureError(
                "This thread is not capturing on the stream. Call `begin_capture` first."
            )
        capture, graph = _capturing.open.pop(self)
        capture.__exit__(None, None, None)
        return Graph(graph)


class ExternalStream(Stream):
    """Wraps a `cudaStream_t`, which must outlive it."""

    def __init__(self, ptr: int, device_id: int = -1) -> None:
        device = Device(device_id if device_id >= 0 else None)
        is_default = ptr == 0 and device.kind == "cpu"
        super().__init__(
            same_as=_core.Stream._default(device) if is_default else _core.Stream.adopt(ptr, device)
        )


def get_current_stream(device_id: int = -1) -> Stream:
    """The stream that this thread's work goes to, on a device or the current one."""
    return Stream(same_as=_core.Stream.current(device_id if device_id >= 0 else None))


def get_elapsed_time(start_event: _core.Event, end_event: _core.Event) -> float:
    """Waits for both events, and gives the milliseconds between them."""
    return 1000 * end_event.seconds_since(start_event)
