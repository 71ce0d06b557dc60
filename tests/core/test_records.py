import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.core.records import Records

NAMES = ["a", "b", "x:a", "x:c"]


@given(st.lists(st.dictionaries(st.sampled_from(NAMES), st.integers(-3, 3)), max_size=8))
def test_records_sum_as_a_dense_table_would(rows):
    records, weights = Records(rows), np.arange(len(rows)) / 2
    assert len(records) == len(rows)
    for name in [*NAMES, "absent"]:
        column = [row.get(name, 0) for row in rows]
        assert (records.column(name).tolist(), records.total(name)) == (column, sum(column))
        assert records.total(name, weights) == records.totals(weights)[name] == pytest.approx(weights @ column)
    assert records.within("x:").totals(weights)["a"] == records.total("x:a", weights)
