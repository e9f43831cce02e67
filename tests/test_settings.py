import pytest

from westphalia.errors import WestphaliaError
from westphalia.settings import load_settings, origins, remember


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


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes the home's file and the current folder's, and gives the settings."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    def write(at_home, here):
        (tmp_path / "westphalia.toml").write_text(at_home)
        (tmp_path / "project/westphalia.toml").write_text(here)
        return load_settings(tmp_path)

    return write


def test_the_current_folders_file_overrides_only_what_it_names(files):
    settings = files(
        "neo4j_uri = 'bolt://127.0.0.1:1'\nseed = 1\n[analyses]\ntopology = {classes = 3, first_year = 1900}",
        "seed = 2\n[analyses.topology]\nclasses = 4",
    )
    assert settings.neo4j_uri == "bolt://127.0.0.1:1"
    assert settings.seed == 2
    assert settings.analyses == {"topology": {"classes": 4, "first_year": 1900}}


@pytest.mark.parametrize(("port", "password"), [(1, "hunter2"), (2, "")])
def test_the_homes_password_goes_only_to_the_homes_server(files, port, password):
    at_home = "neo4j_uri = 'bolt://127.0.0.1:1'\nneo4j_password = 'hunter2'"
    assert files(at_home, f"neo4j_uri = 'bolt://127.0.0.1:{port}'").neo4j_password.get_secret_value() == password


@pytest.mark.parametrize("at_home", [True, False])
@pytest.mark.parametrize(
    ("server", "password"),
    [("neo4j_uri = 'bolt://127.0.0.1:1'", ""), ("neo4j_uri = 'bolt://127.0.0.1:2'", "hunter2"), ("", "hunter2")],
)
def test_a_variables_server_gets_no_password_that_is_anothers(files, monkeypatch, at_home, server, password):
    monkeypatch.setenv("WESTPHALIA_NEO4J_URI", "bolt://127.0.0.1:2")
    text = f"{server}\nneo4j_password = 'hunter2'"
    settings = files(text, "") if at_home else files("", text)
    assert settings.neo4j_password.get_secret_value() == password


def test_each_setting_is_traced_to_the_layer_that_won(files, tmp_path, monkeypatch):
    remember(tmp_path, csv=True, seed=5)
    monkeypatch.setenv("WESTPHALIA_ANALYSES__TOPOLOGY__CLOUD", "attributes")
    settings = files("seed = 1\n[analyses.topology]\nclasses = 3", "seed = 2")
    assert {given.name: (given.value, given.origin) for given in origins(settings)} == {
        "csv": (True, str(tmp_path / "remembered.json")),
        "seed": (2, str(tmp_path / "project/westphalia.toml")),
        "analyses.topology.classes": (3, str(tmp_path / "westphalia.toml")),
        "analyses.topology.cloud": ("attributes", "WESTPHALIA_ANALYSES__TOPOLOGY__CLOUD"),
    }


@pytest.mark.parametrize(
    "line",
    [
        "neo4j_password = 'hunter2'",
        "publish_to = 'postgresql://me:hunter2@127.0.0.1/research'",
        "mirror = 'https://me:hunter2@127.0.0.1'",
        "addresses.wars = 'https://127.0.0.1/wars.csv?token=hunter2'",
    ],
)
def test_a_secret_is_traced_without_being_shown(files, line):
    (given,) = origins(files(line, ""))
    assert "hunter2" not in repr(given)
