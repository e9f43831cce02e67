import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from westphalia.edits.networks import carry_over, find_edits
from westphalia.schema.networks import KEYS, PERIOD, TIE, UNIT, UNIT_PERIOD

NODES = {
    UNIT: pd.DataFrame({"id": [1, 2, 3]}),
    PERIOD: pd.DataFrame({"period": [1, 2]}),
    UNIT_PERIOD: pd.DataFrame({"id": [1, 1, 2, 2, 3, 3], "period": [1, 2] * 3}),
}
ties = st.dictionaries(
    st.tuples(st.just(1), st.sampled_from([2, 3]), st.sampled_from([1, 2])),
    st.tuples(st.sampled_from([None, 1.0, 2.0]), st.sampled_from([None, "a", "b"])),
    min_size=1,
)


def tables(rows):
    frame = pd.DataFrame([(*key, *values) for key, values in sorted(rows.items())], columns=[*KEYS[TIE], "x", "how"])
    return NODES | {TIE: frame.astype({"x": float, "how": "str"})}


@given(loaded=ties, present=ties, new=ties)
def test_each_value_is_the_users_where_they_changed_it_and_otherwise_the_files(loaded, present, new):
    expected = {key: values for key, values in new.items() if key in present or key not in loaded}
    for key, values in present.items():
        if values != loaded.get(key):
            versions = zip(loaded.get(key, (None, None)), values, new.get(key, values), strict=True)
            expected[key] = tuple(theirs if yours == before else yours for before, yours, theirs in versions)
    merged, _ = carry_over(find_edits(tables(loaded), tables(present)), tables(new))
    rows = merged[TIE].astype(object).where(merged[TIE].notna(), None).to_numpy().tolist()
    assert {tuple(row[:3]): tuple(row[3:]) for row in rows} == expected
