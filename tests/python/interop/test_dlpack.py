"""DLPack, with NumPy and hand-made tensors on the other side."""

import ctypes
import threading
import weakref

import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, DTYPES, counts, free_garbage, numbered, refused, same
from kernels import kernel
from processes import ON_WINDOWS, output_of_code
from tensors import COPIED, READ_ONLY, USED, HandMade, OldStranger, Stranger, exported, name_of, rename

VIEWS = {
    "whole": lambda a: a,
    "flipped": lambda a: a[::-1, ::-2],
    "transposed": lambda a: a.T,
    "offset": lambda a: a[1:, 1:],
    "0-d": lambda a: a[1, 2, ...],
    "empty": lambda a: a[:0],
}


def slow_steps(device):
    return 200_000 if device.kind == "cpu" else 2_000_000


def read_only(array):
    """Our import of the array's memory, lent for reading only."""
    tensor = exported(array)
    tensor.flags |= READ_ONLY
    return cw.from_dlpack(tensor.capsule)


@pytest.mark.parametrize("dtype", [*DTYPES, *COMPLEX])
@pytest.mark.parametrize("producer", [Stranger, OldStranger])
def test_each_type_goes_out_and_comes_back_without_a_copy(device, dtype, producer):
    host, array = numbered((2, 3), dtype)
    with counts(launches=0, bytes_in_use=0):
        back = cw.from_dlpack(producer(array))
    assert back.device == device
    assert exported(back).data == exported(array).data
    same(back, host)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_keeps_its_layout_and_shares_its_memory(device, view):
    host, array = numbered((3, 4))
    back = cw.from_dlpack(Stranger(view(array)))
    same(back, view(host))
    back[...] = view(host)[...] = -1
    same(array, host)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_numpy_and_the_cpu_device_share_memory_both_ways(cpu, view):
    host, array = numbered((3, 4))
    theirs, ours = np.from_dlpack(view(array)), cw.from_dlpack(view(host))
    same(theirs, view(host))
    theirs[...] = ours[...] = -1
    assert (view(host) == -1).all()
    same(array, host)


def test_work_on_memory_that_the_host_shares_has_ended_when_its_line_has(cpu):
    host = np.zeros(4, np.float32)
    ours = cw.from_dlpack(host)
    kernel("slow_fill")(ours, 1, 4, slow_steps(cpu), threads=4)
    assert host.tolist() == [1] * 4
    later = ours + 1
    host[...] = 7
    assert later.tolist() == [2] * 4


def test_an_export_evaluates_the_array_and_what_reads_it(cpu):
    array = cw.arange(4) + 1
    before = array + 1
    theirs = np.from_dlpack(array)
    after = array + 1
    theirs[...] = 0
    del theirs
    assert before.tolist() == after.tolist() == [2, 3, 4, 5]
    with counts(launches=1):  # It is exposed for life.
        assert (array + 1).shape == (4,)


def test_the_result_of_a_bad_index_is_not_exported_to_the_host(cpu):
    with refused(IndexError, "7"):
        np.from_dlpack(cw.asarray([1, 2])[cw.asarray([7])])


def test_what_numpy_writes_does_not_count_as_unwritten(cpu):
    array = cw.empty(4, cw.int64)
    np.from_dlpack(array)[...] = 1
    assert (array + 1).tolist() == [2] * 4


def test_a_tensor_describes_the_view_in_signed_elements(device):
    _, array = numbered((3, 4))
    base, tensor = exported(array), exported(array[::-1, 1::2])
    assert (tensor.major, tensor.flags, tensor.code, tensor.bits, tensor.lanes) == (1, 0, 0, 32, 1)
    assert (tensor.shape[:2], tensor.strides[:2]) == ([3, 2], [-4, 2])
    assert tensor.data + tensor.byte_offset == base.data + 9 * 4
    assert (tensor.device_type, tensor.device_index) == array.__dlpack_device__()
    assert tensor.device_type == {"cpu": 1, "cuda": 2}[device.kind]


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (None, b"dltensor"),
        ((0, 8), b"dltensor"),
        ((1, 0), b"dltensor_versioned"),
        ((2, 0), b"dltensor_versioned"),
    ],
)
def test_a_capsule_is_of_the_consumers_version_and_is_used_once(device, version, name):
    host, array = numbered((2,))
    capsule = array.__dlpack__(max_version=version)
    assert name_of(capsule) == name
    same(cw.from_dlpack(capsule), host)
    assert name_of(capsule) == b"used_" + name
    with refused(BufferError, "used"):
        cw.from_dlpack(capsule)


def test_an_offset_is_added_and_null_strides_are_row_major(device):
    producer = HandMade(numbered((6,))[1], ndim=2, shape=(2, 2), strides=None, byte_offset=8)
    assert cw.from_dlpack(producer).tolist() == [[3, 4], [5, 6]]
    cw.synchronize()
    assert producer.deletions == 1


def test_an_empty_tensor_may_have_no_address_and_no_deleter(device):
    producer = HandMade(cw.empty((0, 3)), data=None)
    producer.tensor.deleter = type(producer.tensor.deleter)()
    same(cw.from_dlpack(producer), np.empty((0, 3)))
    cw.synchronize()


def test_misaligned_elements_are_copied_unless_that_is_forbidden(device):
    host, array = numbered((16,), "uint8")
    producer = HandMade(array, code=0, bits=32, shape=(3,), strides=(-1,), byte_offset=9)
    same(cw.from_dlpack(producer), host[1:13].view(np.int32)[::-1])
    with refused(BufferError, "multiple of 4"):
        cw.from_dlpack(producer, copy=False)
    cw.synchronize()
    assert producer.deletions == 2


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({"major": 2}, "version 2"),
        ({"device_type": 10}, "type 10"),
        ({"device_type": 2, "device_index": 99}, "cuda:99"),
        ({"code": 3}, "code 3"),
        ({"lanes": 4}, "4 lane"),
        ({"ndim": -1}, "-1 axes"),
        ({"shape": None}, "a length for each"),
        ({"shape": (-2,)}, "negative"),
        ({"strides": (2**62,)}, "strides"),
        ({"data": None}, "address 0"),
    ],
)
def test_a_bad_tensor_is_refused_and_deleted_once(device, fields, phrase):
    producer = HandMade(numbered((4,))[1], **fields)
    with refused(BufferError, phrase):
        cw.from_dlpack(producer)
    cw.synchronize()
    assert producer.deletions == 1


def test_an_object_without_the_protocol_is_an_attribute_error():
    with pytest.raises(AttributeError, match="__dlpack__"):
        cw.from_dlpack([1, 2])


@pytest.mark.parametrize("wrap", [Stranger, lambda array: array], ids=["foreign", "ours"])
def test_an_import_copies_only_when_asked_or_moved(device, wrap):
    host, array = numbered((4,))
    shared = cw.from_dlpack(wrap(array), device=device, copy=False)
    copied = cw.from_dlpack(wrap(array), copy=True)
    array[...] = 0
    same(shared, host * 0)
    same(copied, host)
    moved = cw.from_dlpack(wrap(copied), device="cpu:1")
    assert moved.device == cw.Device("cpu:1")
    same(moved, host)


def test_a_move_without_a_copy_is_refused(device):
    with refused(BufferError, "copy=False") as caught:
        cw.from_dlpack(cw.empty(2), device="cpu:1", copy=False)
    assert isinstance(caught.value, ValueError)


def test_a_numpy_array_is_imported_to_the_cpu_unless_a_device_is_named(device):
    host = np.arange(3)
    assert cw.from_dlpack(host).device.kind == "cpu"
    assert cw.from_dlpack(host, device=device).device == device
    same(cw.from_dlpack(host, device=device), host)


def test_an_export_that_copies_says_so(device):
    host, array = numbered((4,))
    assert exported(array, copy=False).flags == 0
    copied = exported(array, copy=True)
    assert (copied.flags, copied.data == exported(array).data) == (COPIED, False)
    assert exported(array, dl_device=(1, 0)).flags == (COPIED if device.kind == "cuda" else 0)
    same(np.from_dlpack(array, device="cpu"), host)
    if device.kind == "cuda":
        with refused(BufferError, "copy=False"):
            exported(array, dl_device=(1, 0), copy=False)


@pytest.mark.parametrize(
    ("options", "builtin"),
    [
        ({"dl_device": (10, 0)}, BufferError),
        ({"dl_device": (2, 99)}, BufferError),
        ({"dl_device": "cpu"}, TypeError),
        ({"dl_device": (1, 0), "stream": 1}, BufferError),
        ({"stream": -2}, ValueError),
        ({"stream": "default"}, TypeError),
    ],
)
def test_a_bad_request_is_refused(device, options, builtin):
    with refused(builtin):
        numbered((2,))[1].__dlpack__(**options)


@pytest.mark.parametrize(("make", "device_type"), [(cw.empty_pinned, 3), (cw.empty_managed, 13)])
def test_numpy_shares_pinned_and_managed_memory_after_our_work(device, make, device_type):
    array = make(4, cw.float32)
    assert array.__dlpack_device__()[0] == (device_type if device.kind == "cuda" else 1)
    kernel("slow_fill")(array, 3, 4, slow_steps(device), threads=4)
    shared, copied = np.from_dlpack(array), np.from_dlpack(array, copy=True)
    assert shared.tolist() == [3] * 4
    shared[0] = 4
    assert (array.tolist(), copied.tolist()) == ([4, 3, 3, 3], [3] * 4)
    assert cw.from_dlpack(Stranger(array)).tolist() == [4, 3, 3, 3]


def test_a_repeating_or_read_only_array_is_exported_as_read_only(device):
    _, array = numbered((4,))
    assert exported(cw.broadcast_to(array, (2, 4))).flags == exported(read_only(array)).flags == READ_ONLY
    assert exported(read_only(array), copy=True).flags == COPIED
    with refused(BufferError, "read-only", "max_version"):
        read_only(array).__dlpack__()


WRITES = {
    "a number": lambda a: a.__setitem__(..., 0),
    "an array": lambda a: a.__setitem__(slice(None, None, 2), a[1::2]),
    "in place": lambda a: a.__iadd__(1),
    "an output": lambda a: cw.add(a, 1, out=a),
    "a scatter": lambda a: a.__setitem__(cw.asarray([0]), 0),
    "a mask": lambda a: a.__setitem__(a > 0, 0),
    "a block": lambda a: cw.copy2d(a, a.copy(), 1, 2, dst_stride=2, src_stride=2),
    "a transfer": lambda a: a.__setitem__(..., cw.empty_pinned(4, cw.float32)),
    "a pointer": lambda a: a.write_access().__enter__(),
    "a kernel": lambda a: kernel("fill")(a, 0, 4, threads=4),
    "a named write": lambda a: kernel("fill")(None, 0, 0, threads=1, writes=[a]),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_no_write_reaches_a_read_only_import(device, write):
    host, array = numbered((4,), "float32")
    lent = read_only(array)
    with refused(ValueError, "read-only"):
        write(lent)
    with refused(ValueError, "read-only"), cw.capture():
        write(lent)
    same(array, host)


def test_a_read_only_import_is_read_like_any_other(device):
    host, array = numbered((4,), "float32")
    lent, out = read_only(array), cw.empty(4, cw.float32)
    kernel("twice")(out, lent, 4, threads=4)
    same(out + lent, 3 * host)
    kernel("fill")(cw.unchecked(lent), 0, 0, threads=1)
    with pytest.raises(cw.ArgumentError, match="`out` wants memory that it may write"):
        kernel("twice")(lent, out, 4, threads=4)


def test_numpys_read_only_flag_goes_both_ways(cpu):
    host = np.arange(3)
    host.flags.writeable = False
    ours = cw.from_dlpack(host)
    assert not np.from_dlpack(ours).flags.writeable
    with refused(ValueError, "read-only"):
        ours[0] = 1


def test_two_imports_of_one_buffer_overlap_by_address(device):
    host, array = numbered((100, 100), "float32")
    one, other = cw.from_dlpack(Stranger(array)), cw.from_dlpack(Stranger(array))
    one += other.T
    host = host + host.T
    one[1:] = other[:-1]
    host[1:] = host[:-1].copy()
    with cw.fuse():
        earlier = other + 1
        one += other.T
    same(earlier, host + 1)
    same(array, host + host.T)


def test_a_product_may_be_written_over_another_import_of_its_input(device):
    host = np.arange(100 * 100, dtype=np.float32).reshape(100, 100) % 7
    array = cw.asarray(host)
    one, other = cw.from_dlpack(Stranger(array)), cw.from_dlpack(Stranger(array))
    cw.matmul(other, other, out=one)
    same(array, host @ host)


def test_a_deleter_runs_once_after_the_last_view_and_may_use_the_library(device):
    class Busy(HandMade):
        def delete(self, tensor):
            elsewhere = threading.Thread(target=cw.stats)  # It would wait for ever if our lock were held.
            elsewhere.start()
            elsewhere.join()
            super().delete(tensor)

    producer = Busy(cw.zeros(4, cw.float32))
    view = cw.from_dlpack(producer)[1:]
    cw.synchronize()
    assert producer.deletions == 0
    kernel("slow_fill")(view, 1, 3, slow_steps(device), threads=3)
    del view
    cw.synchronize()
    assert producer.deletions == 1


def test_an_import_keeps_its_numpy_array_alive(cpu):
    host = np.arange(4)
    watched, ours = weakref.ref(host), cw.from_dlpack(host)
    del host
    result = ours + 1
    assert watched() is not None
    del ours
    assert result.tolist() == [1, 2, 3, 4]
    assert watched() is None


def call_on_a_native_thread(function, argument):
    if ON_WINDOWS:
        system = ctypes.WinDLL("kernel32")
        thread = system.CreateThread(None, ctypes.c_size_t(0), function, argument, 0, None)
        assert system.WaitForSingleObject(thread, -1) == 0
        assert system.CloseHandle(thread)
    else:
        system, thread = ctypes.CDLL(None), ctypes.c_ulong()
        assert system.pthread_create(ctypes.byref(thread), None, function, argument) == 0
        assert system.pthread_join(thread, None) == 0


def test_an_export_keeps_its_memory_until_a_native_thread_deletes_it(device):
    free_garbage()
    before = cw.stats().bytes_in_use
    cw.empty(1000).__dlpack__()  # One that nobody takes frees itself.
    tensor = exported(cw.empty(1000))
    rename(tensor.capsule, USED)
    assert cw.stats().bytes_in_use == before + 8000
    call_on_a_native_thread(tensor.deleter, ctypes.byref(tensor))
    assert cw.stats().bytes_in_use == before


@pytest.mark.parametrize(
    "ending", ["del last; print(first() is None)", "print(True)"], ids=["dropped", "exit"]
)
def test_a_long_chain_of_round_trips_is_released_on_a_small_stack(ending):
    printed = output_of_code(
        f"""
        import sys, weakref
        import numpy as np
        last = np.ones(4)
        first = weakref.ref(last)
        for _ in range(10_000):
            last = np.from_dlpack(cw.from_dlpack(last))
        if sys.platform != "win32":  # There it is small already.
            from resource import RLIMIT_STACK, getrlimit, setrlimit
            setrlimit(RLIMIT_STACK, (1 << 19, getrlimit(RLIMIT_STACK)[1]))
        {ending}
        """,
        device="cpu",
    )
    assert printed == "True"


def test_a_process_exits_quietly_with_tensors_on_loan(device):
    code = """
        import numpy as np
        theirs = np.from_dlpack(cw.asarray([1], device="cpu"))
        ours, capsule = cw.from_dlpack(np.ones(2)), cw.empty(2).__dlpack__()
    """
    assert output_of_code(code, device=device) == ""


def test_a_hand_over_to_the_host_cannot_be_captured(device):
    array = cw.zeros(2).eval()
    with refused(RuntimeError, "cannot be captured"), cw.capture():
        array.__dlpack__()


def test_a_kernel_takes_another_librarys_array_with_our_checks(device):
    host, source = numbered((4,), "float32")
    out = cw.zeros(4, cw.float32)
    kernel("twice")(Stranger(out), OldStranger(source), 4, threads=4)
    same(out, 2 * host)
    for array, phrase in [
        (cw.zeros(4), "wants float32, got a float64"),
        (out[::2], "dense"),
        (read_only(out), "read-only"),
    ]:
        with pytest.raises(cw.ArgumentError, match=phrase):
            kernel("fill")(Stranger(array), 0, 2, threads=2)
    same(out, 2 * host)


def test_a_host_tensor_has_the_kernels_writes_when_the_launch_returns(cpu):
    host = np.zeros(4, np.float32)
    with cw.Device("cpu:1"):
        slow_fill = kernel("slow_fill")
    slow_fill(Stranger(host), 5, 4, slow_steps(cpu), threads=4)
    assert host.tolist() == [5] * 4
    with pytest.raises(cw.KernelFault):
        kernel("fill")(Stranger(host), 5, 1 << 20, threads=1 << 20)


def test_asarray_shares_another_librarys_array_unless_it_must_convert(device):
    host, array = numbered((4,))
    shared = cw.asarray(Stranger(array))
    copied, converted = cw.asarray(Stranger(array), copy=True), cw.asarray(Stranger(array), cw.float32)
    array[...] = 0
    same(shared, 0 * host)
    same(copied, host)
    same(converted, host.astype(np.float32))
    with refused(ValueError, "copy=False"):
        cw.asarray(Stranger(array), cw.float32, copy=False)
