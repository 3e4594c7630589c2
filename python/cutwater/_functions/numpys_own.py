"""NumPy's own types, constants, and functions that no array goes through."""

import numpy as np

# fmt: off
__all__ = [
    "DType",
    "base_repr",
    "binary_repr",
    "bool",
    "bool_",
    "byte",
    "cdouble",
    "cfloat",
    "complex64",
    "complex128",
    "complex_",
    "complexfloating",
    "csingle",
    "double",
    "dtype",
    "e",
    "errstate",
    "euler_gamma",
    "float16",
    "float32",
    "float64",
    "float_",
    "floating",
    "generic",
    "get_printoptions",
    "half",
    "index_exp",
    "inexact",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "integer",
    "intp",
    "isscalar",
    "issubdtype",
    "iterable",
    "longlong",
    "mintypecode",
    "nan",
    "ndindex",
    "newaxis",
    "number",
    "pi",
    "printoptions",
    "s_",
    "set_printoptions",
    "short",
    "signedinteger",
    "single",
    "singlecomplex",
    "typename",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulonglong",
    "unsignedinteger",
    "ushort",
]
# fmt: on

base_repr = np.base_repr
binary_repr = np.binary_repr
bool = np.bool
bool_ = np.bool_
byte = np.byte
cdouble = np.cdouble
complex64 = np.complex64
complex128 = np.complex128
complexfloating = np.complexfloating
csingle = np.csingle
double = np.double
dtype = np.dtype
e = np.e
errstate = np.errstate
euler_gamma = np.euler_gamma
float16 = np.float16
float32 = np.float32
float64 = np.float64
floating = np.floating
generic = np.generic
get_printoptions = np.get_printoptions
half = np.half
index_exp = np.index_exp
inexact = np.inexact
inf = np.inf
int8 = np.int8
int16 = np.int16
int32 = np.int32
int64 = np.int64
int_ = np.int_
intc = np.intc
integer = np.integer
intp = np.intp
isscalar = np.isscalar
issubdtype = np.issubdtype
iterable = np.iterable
longlong = np.longlong
mintypecode = np.mintypecode
nan = np.nan
ndindex = np.ndindex
newaxis = np.newaxis
number = np.number
pi = np.pi
printoptions = np.printoptions
s_ = np.s_
set_printoptions = np.set_printoptions
short = np.short
signedinteger = np.signedinteger
single = np.single
typename = np.typename
ubyte = np.ubyte
uint = np.uint
uint8 = np.uint8
uint16 = np.uint16
uint32 = np.uint32
uint64 = np.uint64
uintc = np.uintc
uintp = np.uintp
ulonglong = np.ulonglong
unsignedinteger = np.unsignedinteger
ushort = np.ushort

DType = np.dtype
float_ = np.float64
complex_ = cfloat = np.complex128
singlecomplex = np.complex64
