"""Arrays of more than 2^32 elements, which only a GPU gets through in good time."""

import numpy as np
import pytest

import cutwater as cw

pytestmark = pytest.mark.huge

ROWS, COLUMNS = 65_539, 65_541
PERIOD = 251


@pytest.fixture
def huge(device):
    """Element k, in row-major order, is k modulo a prime."""
    if device.kind != "cuda" or device.total_memory < 24 << 30:
        pytest.skip("it needs a GPU with 24 GiB")
    return cw.astype(cw.arange(ROWS * COLUMNS) % PERIOD, cw.uint8).reshape(ROWS, COLUMNS).eval()


def expected(rows, columns):
    return ((np.asarray(rows)[:, None] * COLUMNS + np.asarray(columns)) % PERIOD).astype(np.uint8)


def test_indices_reach_every_element(huge):
    rows, columns = np.array([ROWS - 1, 3, ROWS - 2]), np.array([COLUMNS - 1, 0])
    np.testing.assert_array_equal(huge[rows[:, None], columns].numpy(), expected(rows, columns))
    huge[rows, 0] = [1, 2, 3]
    assert [huge[row, 0].item() for row in rows] == [1, 2, 3]


def test_copies_maps_and_reductions_reach_every_element(huge):
    every_row, every_column = np.arange(ROWS), np.arange(COLUMNS)
    last_rows = expected([ROWS - 2, ROWS - 1], every_column)
    np.testing.assert_array_equal(huge[-2:].numpy(), last_rows)

    transposed = cw.ascontiguousarray(huge.T).eval()
    np.testing.assert_array_equal(transposed[-2:].numpy(), expected(every_row, [COLUMNS - 2, COLUMNS - 1]).T)
    assert cw.all(huge == transposed.T).item()
    del transposed

    mapped = (huge[::-1, 1:] + huge[::-1, :-1]).eval()
    np.testing.assert_array_equal(mapped[:2].numpy(), (last_rows[:, 1:] + last_rows[:, :-1])[::-1])
    np.testing.assert_array_equal(
        mapped[-1].numpy(), sum(expected([0], every_column[:-1] + k)[0] for k in (0, 1))
    )
    del mapped

    whole, rest = divmod(ROWS * COLUMNS, PERIOD)
    assert huge.sum().item() == whole * sum(range(PERIOD)) + sum(range(rest))
    np.testing.assert_array_equal(huge.sum(axis=1).numpy()[-2:], last_rows.sum(axis=1))
    assert huge.sum(axis=0).numpy()[-1] == expected(every_row, [COLUMNS - 1]).sum()
    huge[-1, -3] = 255
    assert huge.argmax().item() == ROWS * COLUMNS - 3
