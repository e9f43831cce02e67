import json

import pytest

from westphalia.errors import WestphaliaError
from westphalia.output import result_folders as results
from westphalia.output.result_folders import check_folder, holds_result, write_result, write_to_users_folder

FIT = {"id": "sar-1", "analysis": "sar", "input_hashes": {}}
OF_0_2_0 = {
    "link": {"pair": ["India", "Pakistan"], "lag_days": 9, "parameters": {}, "files": ["a.csv"]},
    "sar": FIT | {"files": ["a.csv"]},
    "backtest": FIT | {"analysis": "forecast", "files": ["a.csv", "predictions.parquet"]},
    "refresh": FIT | {"analysis": "forecast", "files": ["a.csv", "pairs.parquet"]},
}


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "run.json"}


def write_as_0_2_0(folder, command):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "a.csv").write_bytes(b"old")
    (folder / "run.json").write_text(json.dumps(OF_0_2_0[command]))


@pytest.fixture
def fit(tmp_path):
    write_to_users_folder(tmp_path / "out", "sar", FIT, {"a.csv": b"old", "b.csv": b"old"})
    return tmp_path / "out"


def test_another_commands_result_is_refused(fit):
    with pytest.raises(WestphaliaError, match="holds a result of `westphalia sar`"):
        check_folder(fit, "link", [])


def test_a_command_replaces_its_own_result_and_leaves_the_users_files(fit):
    (fit / "notes.txt").write_bytes(b"mine")
    check_folder(fit, "sar", ["*.csv"])
    write_to_users_folder(fit, "sar", FIT, {"a.csv": b"new"})
    assert held(fit) == {"a.csv": b"new", "notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["a.csv", "c.csv"], ids=["changed", "added"])
def test_a_users_file_that_would_be_replaced_is_named_beforehand(fit, name):
    (fit / name).write_bytes(b"mine")
    with pytest.raises(WestphaliaError, match=f"holds {name}, which you added or changed"):
        check_folder(fit, "sar", ["*.csv"])


def test_a_changed_file_outlives_the_result_that_it_came_with(fit):
    (fit / "b.csv").write_bytes(b"mine")
    write_to_users_folder(fit, "sar", FIT, {"a.csv": b"new"})
    assert held(fit) == {"a.csv": b"new", "b.csv": b"mine"}


def test_a_clash_that_arises_during_the_computation_loses_neither_side(fit):
    (fit / "c.csv").write_bytes(b"mine")
    with pytest.raises(WestphaliaError, match=r"the new result is in .*out-2"):
        write_to_users_folder(fit, "sar", FIT, {"a.csv": b"new", "c.csv": b"new"})
    assert held(fit) == {"a.csv": b"old", "b.csv": b"old", "c.csv": b"mine"}
    assert held(fit.with_name("out-2")) == {"a.csv": b"new", "c.csv": b"new"}


@pytest.mark.parametrize("text", ['{"files": ["data.csv"]}', '{"command": "sar", "files": []}', '["files"]', "7", "{"])
def test_a_users_own_run_json_is_no_earlier_result(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(WestphaliaError, match="something other than an earlier result"):
        check_folder(tmp_path, "sar", [])


def test_a_file_is_refused_as_a_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(WestphaliaError, match="cannot be used as a folder"):
        check_folder(tmp_path / "out", "sar", [])


@pytest.mark.parametrize("author", OF_0_2_0)
@pytest.mark.parametrize("command", ["link", "sar", "backtest"])
def test_a_folder_of_0_2_0_is_open_only_to_the_command_that_wrote_it(tmp_path, author, command):
    write_as_0_2_0(tmp_path, author)
    if command == author:
        write_to_users_folder(tmp_path, command, FIT, {"b.csv": b"new"})
        assert held(tmp_path) == {"b.csv": b"new"}
    else:
        with pytest.raises(WestphaliaError, match=f"a result of `westphalia {author}`"):
            check_folder(tmp_path, command, [])


def test_the_fit_of_a_refresh_by_0_2_0_belongs_to_the_refresh(tmp_path):
    write_as_0_2_0(folder := tmp_path / "exports/sar", "sar")
    with pytest.raises(WestphaliaError, match="a result of `westphalia refresh`"):
        check_folder(folder, "sar", [])
    write_result(folder, FIT, {"a.csv": b"new"})
    assert held(folder) == {"a.csv": b"new"}


def test_a_refresh_renames_a_users_file_that_is_in_its_way(tmp_path, caplog):
    write_result(tmp_path, FIT, {"a.csv": b"old"})
    (tmp_path / "a.csv").write_bytes(b"mine")
    write_result(tmp_path, FIT, {"a.csv": b"new"})
    assert held(tmp_path) == {"a.csv": b"new", "a-2.csv": b"mine"}
    assert "kept as a-2.csv" in caplog.text


def test_a_refresh_keeps_another_commands_result_in_its_folder(tmp_path):
    write_as_0_2_0(tmp_path, "link")
    write_result(tmp_path, FIT, {"b.csv": b"new"})
    assert set(held(tmp_path)) == {"a.csv", "b.csv", "run-2.json"}
    assert holds_result(tmp_path, "sar-1")


def test_what_an_interrupted_command_wrote_is_its_own_to_replace(fit, monkeypatch):
    write = results.write_if_changed

    def write_until_b(path, content):
        if path.name == "b.csv":
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(results, "write_if_changed", write_until_b)
        with pytest.raises(KeyboardInterrupt):
            write_to_users_folder(fit, "sar", FIT, {"a.csv": b"half", "c.csv": b"half", "b.csv": b"half"})
    write_to_users_folder(fit, "sar", FIT, {"a.csv": b"new"})
    assert held(fit) == {"a.csv": b"new"}
