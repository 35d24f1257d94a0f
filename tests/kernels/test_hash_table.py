import numpy as np
import pytest

from tagferry.kernels.hash_table import StaticHashTable


@pytest.mark.parametrize("size", [0, 1, 4, 5, 6, 1000])
@pytest.mark.parametrize("limit", [2**64, 2**20], ids=["uniform", "one bucket"])
def test_lookups_match_a_dict(size, limit):
    queries = np.unique(np.random.default_rng(size).integers(limit, size=2 * size + 1, dtype="u8"))
    keys = queries[1::2].copy()
    table = StaticHashTable.from_sorted(keys, np.zeros((len(keys), 1), np.int32))
    expected = {key: index for index, key in enumerate(keys.tolist())}
    assert table.find_indexes(queries).tolist() == [expected.get(q, -1) for q in queries.tolist()]
