import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import cutwater as cw
from cutwater.scipy import sparse

from against_scipy import Call, agree, each_of, noise, untested, uploaded
from expect import refused

DENSE, OTHER = (np.where(noise(5, 5, seed=seed) > 0.3, noise(5, 5, seed=seed + 2), 0) for seed in (0, 1))
VECTOR, COLUMNS, PLACES = noise(5), noise(5, 3), np.array([3, 0, 3])
A, B = scipy.sparse.csr_matrix(DENSE), scipy.sparse.csr_matrix(OTHER[:, :4])
REPEATED = VECTOR, (np.array([2, 0, 2, 1, 0]), np.array([1, 3, 1, 0, 0]))
CLASSES = [f"{format}_{kind}" for format in ("csr", "csc", "coo") for kind in ("matrix", "array")]

# Of two sparse matrices `a` and `b`, a vector `v`, a dense matrix `d` and positions `p`.
EXPRESSIONS = """
    a.toarray(); a.tocsr(), a.tocsc(), a.tocoo(); a.T; a.copy(); a.astype("float32"); a.conj(); a.real, a.imag
    a.nnz, a.shape, a.count_nonzero(); a.reshape(1, 25); a.diagonal(1); a.trace(); -a; abs(a)
    a.power(2); a.sum(); a.sum(0); a.mean(1); a.max(); a.min(0).toarray().ravel(); abs(a).sqrt()
    a + b; a - b; a * b; a * 2; 2 * a; a / 2; a**2; a + b.toarray()
    a.argmax(); a.argmin(1); (-abs(a)).argmax(0); a.tanh()
    a.maximum(b); a.minimum(0); a != b; a > 0.5; (a > 0).sum()
    a.multiply(v).toarray(); a / v; a.tocsr() < v; a @ v; a @ d; d.T @ a; a @ b; a.dot(v)
"""
INDEXING = """
    a[3, -1]; a[1:4]; a[:, ::-2]; a[p]; a[:, p]; a[p, p[::-1]]; a[p[:, None], p]; a[v > 0]; a[a > 0.5]
    a[3].toarray().ravel()
"""

CALLS = [
    *(Call(name, REPEATED) for name in CLASSES),
    *(Call(name, (A.data, A.indices, A.indptr), (5, 5)) for name in ("csr_matrix", "csc_array")),
    Call("csr_matrix", (2, 3), dtype="float32"),
    Call("diags", [1.0, VECTOR[:4]], [0, -1], (5, 4)),
    Call("diags", VECTOR, 1),
    Call("diags_array", [1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(5, 5)),
    Call("spdiags", COLUMNS.T, [-1, 0, 2], 4, 5),
    Call("eye", 3, 5, 1, format="csc"),
    Call("eye_array", 3),
    Call("identity", 3),
    Call("kron", A, B, "csr"),
    Call("kronsum", A, A),
    *(Call(name, [[A, B], [None, B]]) for name in ("bmat", "block_array")),
    *(Call(name, [A, A]) for name in ("hstack", "vstack", "block_diag")),
    *(Call(name, A, 1) for name in ("tril", "triu")),
    *(
        Call(name, each)
        for name in sparse.__all__
        if name.startswith("iss")
        for each in (A, A.tocoo(), DENSE)
    ),
]
NORMS = [Call("norm", B, *rest) for rest in [(), (1,), (np.inf,), (None, 0), (1, 1)]]
MISTAKES = [
    Call("coo_matrix", REPEATED, (2, 2)),
    Call("csr_matrix", (A.data, A.indices, A.indptr[1:]), (5, 5)),
    Call("csr_matrix", (-1, 2)),
    Call("diags", [VECTOR, VECTOR], [0]),
    Call("vstack", [A, B]),
    Call("kronsum", A, B),
    Call("random", 3, 3, 2),
]


def listed(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(";")]


def check(expression, name):
    make = getattr(scipy.sparse, name)
    theirs = {"a": make(DENSE), "b": make(OTHER), "v": VECTOR, "d": COLUMNS, "p": PLACES}
    ours = {key: uploaded(value) for key, value in theirs.items()}
    agree(eval(expression, ours), eval(expression, theirs))


@pytest.mark.parametrize("name", ["csr_matrix", "csc_array", "coo_matrix"])
@pytest.mark.parametrize("expression", listed(EXPRESSIONS))
def test_an_expression_gives_what_scipy_gives(device, expression, name):
    check(expression, name)


@pytest.mark.parametrize("name", ["csr_matrix", "csc_array"])
@pytest.mark.parametrize("expression", listed(INDEXING))
def test_a_key_picks_what_it_does_in_scipy(device, expression, name):
    check(expression, name)


@each_of(CALLS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("sparse")


@each_of(NORMS)
def test_a_norm_is_scipys(device, call):
    call.check("sparse.linalg")


@each_of(MISTAKES)
def test_a_mistake_gets_scipys_kind_of_error(device, call):
    call.check_refusal("sparse")


def test_compressed_rows_hold_scipys_arrays(device):
    ours, theirs = sparse.csr_matrix(cw.asarray(DENSE)), A
    agree((ours.data, ours.indices, ours.indptr), (theirs.data, theirs.indices, theirs.indptr))
    agree(ours.nonzero(), theirs.nonzero())
    agree(sparse.find(ours), scipy.sparse.find(theirs))


def test_writes_change_only_their_places(device):
    ours, expected = uploaded(A), DENSE.copy()
    ours[1:3, 2:] = expected[1:3, 2:] = 7
    ours[0, 4] = expected[0, 4] = 0
    ours.setdiag(cw.asarray(VECTOR))
    np.fill_diagonal(expected, VECTOR)
    ours.eliminate_zeros()
    agree((ours.toarray(), ours.nnz), (expected, np.count_nonzero(expected)))


def test_a_key_costs_nothing_for_the_columns_that_are_empty(device):
    wide = scipy.sparse.csr_matrix((VECTOR, (REPEATED[1][0], REPEATED[1][1] << 38)))
    got = uploaded(wide)[[2], 1:]
    agree(
        (got.shape, got.data, got.indices), (wide[[2], 1:].shape, wide[[2], 1:].data, wide[[2], 1:].indices)
    )


def test_a_key_beyond_the_shape_is_refused(device):
    with refused(IndexError, "out of range"):
        uploaded(A)[cw.asarray([0, 5])]


def test_a_random_matrix_has_its_density_and_repeats_with_its_seed(device):
    first, second = (make(5, 8, 0.25, random_state=1) for make in (sparse.random, sparse.rand))
    third = sparse.random_array((5, 8), density=0.25, rng=1)
    assert np.count_nonzero(first.get().toarray()) == 10
    agree((second, third), (first.get(), scipy.sparse.coo_array(first.get())))


def test_cg_solves_a_definite_system_or_says_how_many_steps_it_took(device):
    matrix = A @ A.T + scipy.sparse.eye(5)
    ours, targets = uploaded(matrix), cw.asarray(VECTOR)
    jacobi = sparse.linalg.LinearOperator((5, 5), lambda v: v / ours.diagonal(), dtype=float)
    solution = np.linalg.solve(matrix.toarray(), VECTOR)
    agree(sparse.linalg.cg(ours, targets, rtol=1e-12, M=jacobi), (solution, 0), 1e-10)
    agree(sparse.linalg.cg(ours, targets, maxiter=2), scipy.sparse.linalg.cg(matrix, VECTOR, maxiter=2))


def test_operators_combine_as_their_matrices_do(device):
    first, second = (sparse.linalg.aslinearoperator(each) for each in (uploaded(A), cw.asarray(OTHER)))
    combined, matrix = 2 * first @ second.T - first.H, 2 * DENSE @ OTHER.T - DENSE.T
    agree(combined @ cw.asarray(COLUMNS), matrix @ COLUMNS)
    agree(combined.rmatvec(cw.asarray(VECTOR)), matrix.T @ VECTOR)


def test_every_function_is_tried():
    elsewhere = {"find", "linalg", "rand", "random", "random_array", "sparray", "spmatrix"}
    assert untested(sparse, CALLS) == elsewhere
