import numpy as np
import scipy.linalg

from cutwater.scipy import linalg

from against_scipy import Call, agree, each_of, noise, untested

SQUARE, TARGETS, VECTOR = noise(4, 4) + 3 * np.eye(4)[::-1], noise(4, 2), noise(4)
COMPLEX = noise(4, 4, dtype="complex128")
DEFINITE = SQUARE @ SQUARE.T

CALLS = [
    Call("solve_triangular", SQUARE, VECTOR),
    Call("solve_triangular", SQUARE, TARGETS, "T", unit_diagonal=True),
    Call("solve_triangular", COMPLEX, TARGETS, 2, lower=True),
    Call("cho_solve", scipy.linalg.cho_factor(DEFINITE), VECTOR),
    Call("cho_solve", scipy.linalg.cho_factor(DEFINITE, lower=True), TARGETS),
    Call("lu_factor", SQUARE),
    Call("lu_factor", np.ones((4, 4))),
    Call("lu", SQUARE),
    Call("lu", TARGETS, permute_l=True),
    Call("lu_solve", scipy.linalg.lu_factor(SQUARE), VECTOR),
    Call("lu_solve", scipy.linalg.lu_factor(SQUARE), TARGETS, 1),
    Call("expm", 3 * SQUARE),
    Call("expm", noise(2, 3, 3) / 10),
    Call("khatri_rao", TARGETS, TARGETS[:3]),
    Call("bandwidth", np.triu(np.tril(SQUARE, 1), -2)),
    Call("block_diag", TARGETS, VECTOR, SQUARE),
    Call("hankel", VECTOR),
    Call("hankel", VECTOR, VECTOR[:3]),
    Call("toeplitz", COMPLEX[0]),
    Call("toeplitz", VECTOR, VECTOR[1:]),
    Call("circulant", VECTOR),
    *(Call("convolution_matrix", VECTOR, n, mode) for n in (2, 6) for mode in ("full", "same", "valid")),
    Call("companion", VECTOR),
    Call("leslie", VECTOR, VECTOR[1:]),
    Call("fiedler", VECTOR),
    *(Call("fiedler_companion", noise(size)) for size in (2, 3, 6, 7)),
    Call("hadamard", 8),
    Call("helmert", 4),
    Call("helmert", 4, full=True),
    Call("hilbert", 4),
    Call("dft", 5, "sqrtn"),
]
MISTAKES = [
    Call("solve_triangular", SQUARE, VECTOR[:3]),
    Call("solve_triangular", TARGETS, VECTOR),
    Call("cho_factor", -DEFINITE),
    Call("cho_factor", np.full((2, 2), np.nan)),
    Call("lu_factor", np.full((2, 2), np.inf)),
    Call("lu_solve", scipy.linalg.lu_factor(SQUARE), VECTOR[:3]),
    Call("expm", TARGETS),
    Call("khatri_rao", SQUARE, TARGETS),
    Call("companion", np.array([0.0, 1])),
    Call("leslie", VECTOR, VECTOR),
    Call("hadamard", 6),
    Call("dft", 4, "half"),
]


@each_of(CALLS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("linalg")


@each_of(MISTAKES)
def test_a_mistake_gets_scipys_kind_of_error(device, call):
    call.check_refusal("linalg")


def test_cho_factor_reads_and_gives_the_triangle_that_is_asked_for(device):
    for lower, triangle in ((True, np.tril), (False, np.triu)):
        call = Call("cho_factor", triangle(DEFINITE), lower)
        agree(call.on_ours("linalg"), (triangle(call.on_scipy("linalg")[0]), lower))


def test_every_function_is_tried():
    assert untested(linalg, CALLS, MISTAKES) == set()
