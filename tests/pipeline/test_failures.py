from westphalia.errors import WestphaliaError
from westphalia.pipeline.failures import FILE, note_failure, read_failures


def test_a_broken_record_of_failures_does_not_hide_the_next_one(tmp_path):
    (tmp_path / FILE).write_text('{"igos": ')
    note_failure(tmp_path, "wars", WestphaliaError("No file."))
    assert read_failures(tmp_path)["wars"]["cause"] == "No file."
