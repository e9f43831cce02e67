import io

from hypothesis import given
from hypothesis import strategies as st

from westphalia.graphdb.json_lines import from_lines, is_node, to_line

SCALARS = [st.booleans(), st.integers(-(2**63), 2**63 - 1), st.floats(), st.text()]
VALUES = st.one_of(*SCALARS, st.binary(), *map(st.lists, SCALARS))


@given(st.dictionaries(st.text(), VALUES))
def test_every_value_comes_back_with_its_type_and_all_its_digits(properties):
    entries = [[1, ["Note"], properties], [1, "ON", properties, 2]]
    assert repr(from_lines(io.BytesIO(b"".join(map(to_line, entries))).readlines())) == repr(entries)


@given(st.dictionaries(st.text(), VALUES), st.integers() | st.text("}] ,"))
def test_a_node_is_told_from_a_relationship_whatever_its_values_and_ids(properties, identity):
    assert is_node(to_line([identity, ["Note"], properties]))
    assert not is_node(to_line([identity, "ON", properties, identity]))
