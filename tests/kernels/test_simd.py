import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tagferry.kernels.simd import (
    divide_by_sqrt,
    exp,
    fill_row,
    find_first_at_least,
    load_row,
    log,
    make_width,
    maximum,
    reduce_max,
    reduce_sum,
    store,
)

LENGTHS = [2, 17, 128]


@numba.njit
def apply_in_kernel(left, right, out, width):
    a, b = load_row(left, 1, width), load_row(right, (1, 0), width)
    store(out, 0, a + b)
    store(out, 1, 2 - a * b)
    store(out, 2, a / b - 0.5)
    store(out, 3, maximum(a, b))
    store(out, 4, exp(a))
    store(out, 5, log(b))
    store(out, 6, divide_by_sqrt(a, b))
    store(out, 7, fill_row(reduce_sum(a), width))
    store(out, 8, fill_row(reduce_max(a), width))
    store(out, 9, fill_row(find_first_at_least(a, reduce_max(a)), width))


def apply_operations(a, b):
    out = np.full((10, len(a) + 1), 7, np.float32)
    apply_in_kernel(np.pad(a, 1), np.stack([0 * b, b]), out, make_width(len(a)))
    assert (out[:, -1] == 7).all(), "a store went past its vector"
    return out[:, :-1]


@pytest.mark.parametrize("length", LENGTHS)
def test_operations_equal_numpy(length):
    random = np.random.default_rng(0)
    for _ in range(100):
        a = random.uniform(-50, 50, length).astype(np.float32)
        b = np.exp(random.uniform(-20, 20, length)).astype(np.float32)
        out = apply_operations(a, b)
        assert_allclose(out[:4], [a + b, 2 - a * b, a / b - 0.5, np.maximum(a, b)], 1e-5, 1e-6)
        assert_allclose(out[4], np.exp(a), rtol=1e-5)
        assert_allclose(out[5], np.log(b), rtol=1e-6, atol=1e-6)
        assert_allclose(out[6], a / np.sqrt(b), rtol=1e-6)
        assert_allclose(out[7], a.sum(), atol=1e-3)
        assert_array_equal(out[8:, 0], [a.max(), a.argmax()])


@pytest.mark.parametrize("length", LENGTHS)
def test_forbidden_score_exponentiates_to_zero_and_first_tie_wins(length):
    a = np.full(length, -1e30, np.float32)
    a[[length // 2, length - 1]] = 0
    out = apply_operations(a, np.ones(length, np.float32))
    assert_array_equal(out[4], a == 0)
    assert out[9, 0] == length // 2


def test_int8_loads_as_float():
    @numba.njit
    def halve_row(values, out, width):
        store(out, 0, load_row(values, 0, width) * 0.5)

    values, out = np.linspace(-127, 127, 17).astype(np.int8), np.empty(17, np.float32)
    halve_row(values, out, make_width(17))
    assert_array_equal(out, values / 2)
