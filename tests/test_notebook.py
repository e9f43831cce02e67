import nbformat
from nbclient import NotebookClient

from tests.support import ROOT


def test_the_example_notebook_writes_its_models_result_to_the_graph(space, monkeypatch):
    space.load("states", "disputes", "dyadic_disputes", "contiguity", "alliances")
    for name, value in space.environment.items():
        monkeypatch.setenv(name, value)
    NotebookClient(nbformat.read(ROOT / "examples/custom_model.ipynb", 4), timeout=300).execute()
    written = space.api.states(columns="unrest").dropna()
    assert (len(written), written["year"].min(), written["year"].max()) == (480, 2005, 2014)
    assert 0 < written["unrest"].min() < written["unrest"].max() < 1
