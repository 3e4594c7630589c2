"""DLPack tensors and `__cuda_array_interface__`s made by hand, as another library would make them."""

import ctypes
from types import SimpleNamespace

READ_ONLY, COPIED = 1, 2


class View(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_index", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


Deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class Tensor(ctypes.Structure):
    _anonymous_ = ("view",)
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("view", View),
    )


def _function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_capsule = _function("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_pointer_in = _function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
rename = _function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
name_of = _function("PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object)

VERSIONED, USED = b"dltensor_versioned", b"used_dltensor_versioned"


def tensor_in(capsule):
    tensor = Tensor.from_address(_pointer_in(capsule, VERSIONED))
    tensor.capsule = capsule
    return tensor


def exported(array, **options):
    return tensor_in(array.__dlpack__(max_version=(1, 0), **options))


class HandMade:
    """Offers the memory of one of our arrays, described as `fields` say, and counts its deletions."""

    def __init__(self, array, **fields):
        self.source = exported(array)
        self.tensor = Tensor(1, 0, None, Deleter(self.delete), 0, self.source.view)
        self.deletions, self.streams = 0, []
        for name, value in fields.items():
            setattr(
                self.tensor,
                name,
                (ctypes.c_int64 * len(value))(*value) if isinstance(value, tuple) else value,
            )

    def delete(self, _tensor):
        self.deletions += 1

    def __dlpack_device__(self):
        return self.source.device_type, self.source.device_index

    def __dlpack__(self, *, stream=None, **_options):
        self.streams.append(stream)
        self.capsule = _new_capsule(ctypes.addressof(self.tensor), VERSIONED, None)
        return self.capsule


class Stranger:
    """An array of an unknown library, which offers only DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OldStranger:
    """The same, from before DLPack had versions."""

    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def with_interface(array, **fields):
    """Offers only `__cuda_array_interface__`."""
    return SimpleNamespace(owner=array, __cuda_array_interface__=array.__cuda_array_interface__ | fields)
