"""What the analyses left behind, and the study of one pair."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from westphalia.api.calls import Calls
from westphalia.graphdb.similar import read_similar
from westphalia.output.result_folders import read_export
from westphalia.states.years import YearsLike

if TYPE_CHECKING:
    from westphalia.analytics.link.report import Link


class ResultCalls(Calls):
    def similar(self, country: str | int, codes: str | None = None) -> pd.DataFrame:
        """The countries most like this one, as `westphalia similar` lists them.

        Args:
            country: The name or code of a present-day country.
            codes: How it is written: name, iso3, iso2, iso-numeric, cow or gw. By default that is recognised.

        Returns:
            A row per country, the most alike first: its `rank`, `iso3` and `name`, the cosine as `score`, the kind of
            `border` between the two, and the indicators in which they are `alike`.

        Example:
            graph.similar("Norway")
        """
        return pd.DataFrame(self._graph.read(lambda transaction: read_similar(transaction, str(country), codes))[1])

    def table(self, analysis: str, name: str) -> pd.DataFrame:
        """One of the tables that an analysis left in `exports/`.

        Args:
            analysis: Its name, such as `topology`.
            name: The name of a CSV file in `exports/<analysis>/`, without the extension.

        Example:
            graph.table("latent", "states")
        """
        return read_export(self._graph.settings.exports / analysis, name)

    def apply(self, analysis: str, years: YearsLike, model: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """What an analysis's saved model makes of other years, as `westphalia apply` gives it. Nothing is written.

        Args:
            analysis: `classes`, `latent`, `subgraphs` or `forecast`.
            years: As in "1935:1945".
            model: A model file that you kept. By default that of the analysis's last run.

        Example:
            graph.apply("latent", "2015:2016")
        """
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
        """Whether two states were allied, neutral or in dispute on each day, as `westphalia link` studies it.

        Args:
            one: A state, by name or code.
            other: The other state.
            years: As in "1816:2007". By default all that the sources cover.
            alliances: `atop` or `cow`. By default the source that is in the graph.
            test_on: With `network=True`, further pairs on which the trained network is tested.
            codes: How the states are written: name, iso3, iso2, iso-numeric, cow or gw.
            out: A folder for the tables, figures and manifest.
            options: `lag` and `window`, in days. `network=True` also trains the neural network, which takes `epochs`,
                `folds` and `balanced`.

        Returns:
            A result with each day's sign in `days`, the `spells`, the share of days with each sign in `priors`,
            `lag_days`, `geometry` and `figures`.

        Example:
            graph.link("India", "Pakistan").spells
        """
        from westphalia.pipeline.pairs import study_pair

        pairs = [(str(first), str(second)) for first, second in ((one, other), *test_on)]
        given = {name: value for name, value in options.items() if value is not None}
        return study_pair(self._graph, pairs, years, alliances, codes, given, None if out is None else Path(out))
