from hypothesis import given
from hypothesis import strategies as st

from westphalia.edits.merge import Changes, Edit, count_changes, difference, reconcile, with_moves

rows = st.dictionaries(st.sampled_from("abc"), st.integers(0, 2))
tables = st.dictionaries(st.tuples(st.integers(0, 4)), rows)


def merged(before, after, current):
    updates, kept = reconcile(Edit((), before, after), current)
    conflicts = [name for name in kept if current.get(name) != after.get(name)]
    return {name: value for name, value in (current | updates).items() if value is not None}, conflicts


@given(rows, rows)
def test_an_untouched_row_becomes_the_publishers_new_one(before, after):
    assert merged(before, after, before) == (after, [])


@given(rows, rows, rows)
def test_what_the_user_changed_stays_and_all_else_follows_the_publisher(before, after, current):
    result, _ = merged(before, after, current)
    for name in "abc":
        assert result.get(name) == (after if current.get(name) == before.get(name) else current).get(name)


@given(rows, rows, rows)
def test_a_conflict_is_three_different_values(before, after, current):
    expected = {name for name in "abc" if len({row.get(name) for row in (before, after, current)}) == 3}
    assert set(merged(before, after, current)[1]) == expected


@given(tables, tables)
def test_the_difference_turns_the_old_table_into_the_new(old, new):
    patched = old | {edit.key: edit.after for edit in difference(old, new)}
    assert {key: row for key, row in patched.items() if row is not None} == new


def test_changes_are_counted_in_values_and_not_in_keys():
    old = {(1,): {"year": 1, "a": 1, "b": 1}, (2,): {"year": 2, "a": 1, "b": 1}}
    new = {(1,): {"year": 1, "a": 2, "c": 1}, (3,): {"year": 3}}
    assert count_changes(difference(old, new), ["year"]) == Changes(added=2, revised=1, removed=3)


@given(rows, rows)
def test_a_claimed_value_stays_even_where_it_equals_the_publishers_last(before, after):
    assert "a" not in reconcile(Edit((), before, after), before, claimed=["a"])[0]


def test_only_overlapping_spells_of_one_pair_are_the_same_spell():
    def table(*spells):
        return {(pair, str(first)): {"from_year": first, "to_year": last} for pair, first, last in spells}

    edits = difference(table(("a", 1, 5), ("b", 1, 5)), table(("a", 2, 5), ("b", 8, 9), ("c", 1, 5)))
    assert {edit.key: edit.moved_to for edit in with_moves(edits, ["from_year"])} == {
        ("a", "1"): ("a", "2"),
        **dict.fromkeys([("b", "1"), ("b", "8"), ("c", "1")]),
    }
