"""The present: alerts, and briefs."""

import logging
from typing import Literal

import pandas as pd

from westphalia.api.calls import Calls, Names, as_names

log = logging.getLogger(__name__)


class MonitoringCalls(Calls):
    def alerts(
        self,
        month: str | None = None,
        *,
        series: Names = (),
        top: int = 10,
        hostile: Literal["negative", "positive"] | None = None,
    ) -> pd.DataFrame:
        """The pairs whose hostility or deaths rose most against their own last year. It foretells nothing.

        Args:
            month: As in "2022-02". By default each series' latest.
            series: Any monthly series. By default those that a refresh watches.
            top: How many pairs to give for each series.
            hostile: Which values are hostile, in a series that has both signs.

        Returns:
            A row per series and `rank`, with the pair, its `value`, the `expected` one, and the `surprise`.

        Example:
            graph.alerts("2022-02", series="gdelt_hostility")
        """
        from westphalia.pipeline.alerting import find_alerts

        by_series = find_alerts(self._graph, as_names(series) or (), month, top, hostile)
        frame = pd.concat([ranked.to_frame() for ranked in by_series], ignore_index=True)
        frame.attrs["notes"] = [
            f"{ranked.series}, {ranked.month}: {note}" for ranked in by_series for note in ranked.notes
        ]
        for note in frame.attrs["notes"]:
            log.warning("%s", note)
        return frame

    def brief(self, state: str | int, other: str | int | None = None, *, codes: str | None = None) -> pd.DataFrame:
        """What is known of a state or a pair, as `westphalia brief` shows it.

        Args:
            state: A name or a code.
            other: A second state, for a brief on the pair.
            codes: How they are written, if that is in doubt: name, iso3, iso2, iso-numeric, cow or gw.

        Returns:
            A row per line, with its `topic`, its `text`, and when its `data_ends`.

        Example:
            graph.brief("India", "Pakistan")
        """
        from westphalia.pipeline.briefs import make_brief

        made = make_brief(self._graph, [str(label) for label in (state, other) if label is not None], codes)
        return pd.DataFrame(made.lines)
