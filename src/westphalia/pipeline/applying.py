"""Using a saved model on other years."""

from pathlib import Path

import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_history
from westphalia.pipeline import registry
from westphalia.states.years import YearsLike, select_years


def apply_model(graph: Graph, analysis: str, years: YearsLike, path: Path | None = None) -> pd.DataFrame:
    """The model keeps the options that it was trained with, whatever the settings say now."""
    openers = {declared.name: declared.reuse for declared in registry.ANALYSES if declared.reuse}
    if (analysis := analysis.lower()) not in openers:
        raise unknown("analysis with a saved model", analysis, openers)
    file = path or graph.settings.model_file(analysis)
    if not file.is_file():
        raise WestphaliaError(
            f"There is no model in {file}." + ("" if path else f" Run `westphalia analyze {analysis}`.")
        )
    model = openers[analysis](file.read_bytes())
    history = read_facts(graph, lambda transaction: read_history(transaction, model.reads))
    return model.apply(history, select_years(years, history.years))
