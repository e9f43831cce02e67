"""What the analyses left behind, and the study of one pair."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from westphalia.graphdb.similar import read_similar
from westphalia.output.result_folders import read_export
from westphalia.states.years import YearsLike

if TYPE_CHECKING:
    from westphalia.analytics.link.report import Link

from westphalia.api.calls import Calls


class ResultCalls(Calls):
    def similar(self, country: str | int, codes: str | None = None) -> pd.DataFrame:
        """The countries most like this one, as `westphalia similar` lists them."""
        return pd.DataFrame(self._graph.read(lambda transaction: read_similar(transaction, str(country), codes))[1])

    def table(self, analysis: str, name: str) -> pd.DataFrame:
        """One of the tables that an analysis left in `exports/`."""
        return read_export(self._graph.settings.exports / analysis, name)

    def apply(self, analysis: str, years: YearsLike, model: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """What the analysis's saved model, or the one in the file `model`, makes of these years. Nothing is written."""
        from westphalia.pipeline.applying import apply_model

        return apply_model(self._graph, analysis, years, None if model is None else Path(model))

    def link(
        self,
        one: str | int,
        other: str | int,
        years: YearsLike = None,
        *,
        alliances: str | None = None,
        test_on: Sequence[tuple[str | int, str | int]] = (),
        codes: str | None = None,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "Link":
        """One pair's daily signs and their measures, as `westphalia link` gives them, and with the same options."""
        from westphalia.pipeline.pairs import study_pair

        pairs = [(str(first), str(second)) for first, second in ((one, other), *test_on)]
        given = {name: value for name, value in options.items() if value is not None}
        return study_pair(self._graph, pairs, years, alliances, codes, given, None if out is None else Path(out))
