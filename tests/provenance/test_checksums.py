import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from westphalia.provenance.checksums import ColumnChecksums

SCHEMA = pa.schema({"n": pa.int64(), "x": pa.float64(), "text": pa.string(), "items": pa.list_(pa.int64())})
row = st.fixed_dictionaries(
    {
        "n": st.none() | st.integers(0, 2),
        "x": st.none() | st.sampled_from([0.0, 0.5]),
        "text": st.none() | st.text("aé", max_size=2),
        "items": st.none() | st.lists(st.integers(0, 1), max_size=2),
    }
)


def checksum(*parts):
    checksums = ColumnChecksums()
    for part in parts:
        checksums.update(part)
    return checksums.whole()


@given(st.lists(row, max_size=8), st.integers(0, 8))
def test_a_checksum_does_not_depend_on_where_the_rows_are_split(rows, at):
    table = pa.Table.from_pylist(rows, SCHEMA)
    assert checksum(table.slice(0, at), table.slice(min(at, len(rows)))) == checksum(table)


@given(st.lists(row, min_size=1, max_size=3), st.data())
def test_one_other_value_gives_another_checksum(rows, data):
    name, other = data.draw(st.sampled_from(SCHEMA.names)), data.draw(row)
    changed = [*rows[:-1], rows[-1] | {name: other[name]}]
    is_equal = checksum(pa.Table.from_pylist(changed, SCHEMA)) == checksum(pa.Table.from_pylist(rows, SCHEMA))
    assert is_equal == (changed == rows)


def test_the_checksum_of_given_values_never_changes():
    """Published manifests hold these."""
    table = pa.Table.from_pylist([{"n": 1, "x": 0.5, "text": "é", "items": [1, 2]}, {}], SCHEMA)
    assert checksum(table) == "ac97b3a1b164f9cd"
