import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")

SHAPE = (3, 4, 5)
VIEWS = [
    "x[1, ...]",
    "x[-1, 2, np.int64(-5), ...]",
    "x[()]",
    "x[1:, ::2, 4:0:-3]",
    "x[..., None, -2]",
    "x[None, 5:, :-9]",
    "x[-2**70 : 2**70, :: -2**70, :: 2**70]",
    "x.T",
    "x.mT",
    "x.transpose()",
    "x.transpose(1, 2, 0)",
    "xp.permute_dims(x, (2, 0, -2))",
    "xp.matrix_transpose(x)",
    "xp.moveaxis(x, 0, -1)",
    "xp.moveaxis(x, (0, 1), (2, 0))",
    "xp.flip(x)",
    "xp.flip(x, axis=(0, 2))",
    "xp.expand_dims(x, axis=-1)",
    "xp.expand_dims(x, axis=(0, 2))",
    "xp.squeeze(x[:1, :, :1], axis=2)",
    "x[:1, :, :1].squeeze()",
    "x.reshape(6, -1)",
    "x.reshape((-1,))",
    "xp.reshape(x[:, :, ::2], (12, 3))",
    "xp.reshape(x[::-1], (3, 2, 1, 10))",
]


def view(text, xp, x):
    return eval(text, {"np": np, "xp": xp, "x": x})


@pytest.mark.parametrize("text", VIEWS)
def test_a_view_reads_and_writes_the_elements_that_numpys_does(text):
    host, array = numbered(SHAPE)
    with counts(launches=0):
        ours, theirs = view(text, cw, array), view(text, np, host)
    same(ours, theirs)
    values = -numbered(theirs.shape)[0]
    ours[...] = cw.asarray(values)
    theirs[...] = values
    same(array, host)


@pytest.mark.parametrize("text", VIEWS)
def test_a_view_of_a_deferred_array_shares_its_future(text):
    host, array = numbered(SHAPE)
    host, array = host * 2, array * 2
    ours, theirs = view(text, cw, array), view(text, np, host)
    earlier, expected = ours + 1, theirs + 1
    array[1] = host[1] = 0
    same(earlier, expected)
    same(ours, theirs)


def test_reshape_copies_only_when_it_must_or_is_told_to():
    host, array = numbered((2, 3))
    needed, forced = array.T.reshape(6), cw.reshape(array, 6, copy=True)
    array[...] = 0
    same(needed, host.T.reshape(6))
    same(forced, host.reshape(6))
    with refused(ValueError, "reshape"):
        array.T.reshape(6, copy=False)


def test_a_broadcast_repeats_elements_and_cannot_be_written():
    host, array = numbered((3, 1))
    wide, other = cw.broadcast_arrays(array, array.T)
    same(wide, np.broadcast_to(host, (3, 3)))
    same(other, np.broadcast_to(host.T, (3, 3)))
    assert cw.broadcast_shapes((3, 1), (2, 1, 4), ()) == (2, 3, 4)
    with refused(ValueError):
        wide[...] = 0


def test_as_strided_reaches_the_whole_storage_and_no_further():
    _, array = numbered((8,))
    assert cw.as_strided(array, (3, 3), (2, 1)).tolist() == [[1, 2, 3], [3, 4, 5], [5, 6, 7]]
    assert cw.as_strided(array[4:6], (4,), (-2,), offset=3).tolist() == [8, 6, 4, 2]
    for shape, strides, offset in [
        ((9,), (1,), 0),
        ((2,), (-1,), 0),
        ((), (), 8),
        ((3, 3), (2**62, 2**62), 0),
    ]:
        with refused(IndexError):
            cw.as_strided(array, shape, strides, offset)


@pytest.mark.parametrize(
    ("text", "builtin"),
    [
        ("x[3]", IndexError),
        ("x[0, -5]", IndexError),
        ("x[2**70]", IndexError),
        ("x[-2**70]", IndexError),
        ("x[0, 0, 0, 0]", IndexError),
        ("x[..., ...]", IndexError),
        ("x[1.0]", IndexError),
        ("x[::0]", ValueError),
        ("x[1.5:]", TypeError),
        ("x.__delitem__(0)", TypeError),
        ("x.reshape(7, -1)", ValueError),
        ("x.reshape(-1, -1)", ValueError),
        ("x[0, 0].mT", ValueError),
        ("xp.permute_dims(x, (0, 1, 1))", ValueError),
        ("xp.permute_dims(x, (0, 1))", ValueError),
        ("xp.flip(x, axis=3)", IndexError),
        ("xp.squeeze(x, axis=0)", ValueError),
        ("xp.broadcast_to(x, (4, 5))", ValueError),
        ("xp.as_strided(x, (2, 2), (1,))", ValueError),
    ],
)
def test_a_bad_view_is_refused(text, builtin):
    with refused(builtin):
        view(text, cw, numbered(SHAPE)[1])


def test_assigning_a_shape_changes_that_array_alone():
    host, x = numbered((3, 4))
    view, deferred = x[:, ::2], x + 1
    x.shape = (2, -1, 3)
    view.shape = deferred.shape = -1
    x[0, 0, 0] = host[0, 0] = 50
    same(x, host.reshape(2, 2, 3))
    same(view, host[:, ::2].ravel())
    same(deferred, np.arange(2, 14, dtype=np.int32))


def test_a_shape_that_needs_a_copy_cannot_be_assigned():
    host, base = numbered((3, 4))
    x = base.T
    with pytest.raises(AttributeError, match=r"\(12,\) in place. Use reshape"):
        x.shape = 12
    with refused(ValueError, "12 elements", "(5,)"):
        x.shape = 5
    with pytest.raises(TypeError):
        x.shape = "wide"
    with pytest.raises(AttributeError, match="deleted"):
        del x.shape
    same(x, host.T)
