"""Add two arrays and square the sum in place, as a program written for `Vector.dll` does.

Copy Vector.dll beside this file; on Linux, copy libVector.so under that name. Nothing else of cutwater is
needed.
"""

from ctypes import CDLL, c_double, c_void_p, sizeof
from pathlib import Path

TO_DEVICE, TO_HOST = 1, 2
COUNT = 1000

vector = CDLL(str(Path(__file__).resolve().with_name("Vector.dll")))
vector.CudaMalloc.restype = c_void_p

values = (c_double * COUNT)(*[10.0] * 5)
a, b, c = (c_void_p(vector.CudaMalloc(sizeof(values))) for _ in range(3))
vector.CudaMemcpy(a, values, sizeof(values), TO_DEVICE)
vector.CudaMemcpy(b, values, sizeof(values), TO_DEVICE)

vector.Cuda_Add(256, COUNT, a, b, c)
vector.Cuda___powf(256, COUNT, c, c_double(2), c)
vector.CudaDeviceSynchronize()

vector.CudaMemcpy(values, c, sizeof(values), TO_HOST)
for pointer in (a, b, c):
    vector.CudaFree(pointer)
print(*values[:5])
