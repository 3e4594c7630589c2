"""Sparse matrices in the formats CSR, CSC and COO."""

from ..._base.modules import lacking
from . import linalg
from ._base import issparse, sparray, spmatrix
from ._building import (
    block_array,
    block_diag,
    bmat,
    diags,
    diags_array,
    eye,
    eye_array,
    find,
    hstack,
    identity,
    kron,
    kronsum,
    rand,
    random,
    random_array,
    spdiags,
    tril,
    triu,
    vstack,
)
from ._formats import (
    coo_array,
    coo_matrix,
    csc_array,
    csc_matrix,
    csr_array,
    csr_matrix,
    isspmatrix,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
)

# fmt: off
__all__ = [
    "block_array", "block_diag", "bmat", "coo_array", "coo_matrix", "csc_array", "csc_matrix", "csr_array",
    "csr_matrix", "diags", "diags_array", "eye", "eye_array", "find", "hstack", "identity", "issparse",
    "isspmatrix", "isspmatrix_coo", "isspmatrix_csc", "isspmatrix_csr", "kron", "kronsum", "linalg", "rand",
    "random", "random_array", "sparray", "spdiags", "spmatrix", "tril", "triu", "vstack",
]
# fmt: on
__getattr__ = lacking(__name__)
