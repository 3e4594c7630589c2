"""Fills the package's namespace when its first name is used. Sub-packages load when they are named."""

import importlib
import sys
from types import ModuleType

from . import _namespace
from ._array import inspection, pickling
from ._base.modules import lacking

_LOADED_BY_STAR = ("cuda", "exceptions", "fft", "lib", "linalg", "polynomial", "random", "testing")
_SUB_PACKAGES = (*_LOADED_BY_STAR, "cupy", "cupyx", "errors", "scipy")

_package = sys.modules["cutwater"]
_public = {
    name: value
    for name, value in vars(_namespace).items()
    if name.isidentifier() and name[0] != "_" and not isinstance(value, ModuleType)
}
vars(_package).update(
    _public,
    __all__=sorted({*_public, *_LOADED_BY_STAR, "bfloat16"}),
    __array_api_version__=inspection.__array_api_version__,
    __array_namespace_info__=inspection.__array_namespace_info__,
    _load_array=pickling._load_array,
)


def find(name: str) -> object:
    if name in _SUB_PACKAGES:
        return importlib.import_module(f"cutwater.{name}")
    if name == "bfloat16":
        vars(_package)[name] = importlib.import_module("ml_dtypes").bfloat16
    return vars(_package)[name] if name in vars(_package) else lacking("cutwater")(name)
