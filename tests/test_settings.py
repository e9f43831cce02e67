import pytest

from westphalia.core.errors import WestphaliaError
from westphalia.settings import load_settings, remember


def test_an_option_beats_a_variable_beats_the_file_beats_what_is_remembered(tmp_path, monkeypatch):
    remember(tmp_path, seed=1)
    assert load_settings(tmp_path).seed == 1
    (tmp_path / "westphalia.toml").write_text("seed = 2")
    assert load_settings(tmp_path).seed == 2
    monkeypatch.setenv("WESTPHALIA_SEED", "3")
    assert load_settings(tmp_path).seed == 3
    assert load_settings(tmp_path, seed=4).seed == 4


def test_a_variable_sets_one_option_of_an_analysis(tmp_path, monkeypatch):
    (tmp_path / "westphalia.toml").write_text("[analyses.topology]\nclasses = 3")
    monkeypatch.setenv("WESTPHALIA_ANALYSES__TOPOLOGY__CLOUD", "attributes")
    assert load_settings(tmp_path).analyses == {"topology": {"classes": 3, "cloud": "attributes"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("neo4j_pasword = 'hunter2'", "neo4j_pasword: there is no such setting"),
        ("alliances = 'nato'", "alliances"),
        ("seed =", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(tmp_path, text, message):
    (tmp_path / "westphalia.toml").write_text(text)
    with pytest.raises(WestphaliaError, match=message) as caught:
        load_settings(tmp_path)
    assert "hunter2" not in str(caught.value)


def test_the_demos_home_ignores_the_users_servers(tmp_path, monkeypatch):
    monkeypatch.setenv("WESTPHALIA_NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("WESTPHALIA_PUBLISH_TO", "postgresql://127.0.0.1:1/real")
    assert load_settings(tmp_path).neo4j_uri
    remember(tmp_path, simulated=True)
    assert (load_settings(tmp_path).neo4j_uri, load_settings(tmp_path).publish_to) == (None, None)
