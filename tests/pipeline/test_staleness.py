import json

from westphalia.pipeline.staleness import changes_beside_the_data


def changes(then, now):
    same = {"seed": 0, "version": "1"}
    return list(changes_beside_the_data(same | {"parameters": json.dumps(then)}, same | {"parameters": now}))


def test_a_new_calendar_year_is_no_change_of_settings():
    assert changes({"this_year": 2026}, {"this_year": 2027}) == ["it was made in 2026, and the year is now 2027"]


def test_a_setting_that_changed_along_with_the_year_is_told_too():
    assert "its settings changed" in changes({"this_year": 2026, "top": 5}, {"this_year": 2027, "top": 6})


def test_naming_the_target_year_is_a_change_of_settings():
    assert changes({"this_year": 2026, "year": None}, {"this_year": None, "year": 2020}) == ["its settings changed"]
