import pytest

from westphalia.errors import WestphaliaError
from westphalia.output.result_folders import write_to_users_folder
from westphalia.pipeline.out_folders import check_out
from westphalia.settings import load_settings


@pytest.mark.parametrize("folder", ["exports", "exports/sar", "exports/tables", "exports/csv/../topology"])
def test_a_folder_that_a_refresh_will_write_to_is_refused_while_it_is_still_absent(tmp_path, folder):
    with pytest.raises(WestphaliaError, match="where `westphalia refresh` writes"):
        check_out(load_settings(tmp_path), tmp_path / folder, "sar")


def test_another_folder_in_exports_is_accepted(tmp_path):
    check_out(load_settings(tmp_path), tmp_path / "exports/my_fit", "sar")
    assert (tmp_path / "exports/my_fit").is_dir()


def test_a_users_file_with_a_name_that_the_command_writes_is_refused(tmp_path):
    write_to_users_folder(tmp_path / "out", "link", {}, {"spells.csv": b""})
    (tmp_path / "out/errors.csv").write_text("mine")
    with pytest.raises(WestphaliaError, match=r"errors\.csv"):
        check_out(load_settings(tmp_path), tmp_path / "out", "link")
