import sys

import pyarrow as pa
import pytest

from westphalia.files import replacing
from westphalia.output.spreadsheet import as_csv
from westphalia.publish.folders import replacing_folder


def test_a_write_that_fails_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "panel.csv").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "panel.csv") as draft:
        draft.write_text("half") / 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"panel.csv": "old"}


def test_no_text_becomes_a_formula_and_numbers_are_left_alone():
    text = as_csv(pa.table({"=a": ["=1+1", "@x", "plain", None], "n": [-1, 2, None, 4]})).decode()
    assert text.splitlines() == ["'=a,n", "'=1+1,-1", "'@x,2", "plain,", ",4"]


@pytest.mark.parametrize("platform", [sys.platform, "win32"])
def test_a_folder_is_replaced_whole_and_keeps_the_files_that_are_not_ours(tmp_path, monkeypatch, platform):
    folder = tmp_path / "tables"
    for text in ("old", "new"):
        with monkeypatch.context() as patch, replacing_folder(folder, ["a", "b"]) as draft:
            patch.setattr(sys, "platform", platform)
            for name in ["a", "b", "theirs"] if text == "old" else ["a"]:
                (draft / name).write_text(text)
    assert {path.name: path.read_text() for path in tmp_path.glob("*/*")} == {"a": "new", "theirs": "old"}
