from westphalia.publish.report import vega_library


def test_the_library_is_bundled_once_for_all_reports(tmp_path, monkeypatch):
    bundles = iter(["first ≈", "second"])
    monkeypatch.setattr("vl_convert.javascript_bundle", lambda: next(bundles))
    assert [vega_library(tmp_path), vega_library(tmp_path)] == ["first ≈", "first ≈"]


def test_a_cache_that_cannot_be_written_does_not_stop_the_report(tmp_path, monkeypatch):
    monkeypatch.setattr("vl_convert.javascript_bundle", lambda: "library")
    (tmp_path / "cache").touch()
    assert vega_library(tmp_path / "cache") == "library"
