"""The forecast for the year after the dispute data, against the armed conflicts that UCDP has recorded since."""

import pandas as pd

from westphalia.analytics.forecast.armed_conflicts import SPELLS, supporters
from westphalia.analytics.forecast.watchlists import YearForecast
from westphalia.schema.table import ENDS
from westphalia.states.history import History
from westphalia.words import count


def ucdp_check(history: History, made: YearForecast) -> pd.DataFrame:
    """The ranks of the pairs that were opposed primary parties of an interstate conflict after the cut-off."""
    through, spells = made.stamp["data_through"], history.frame(SPELLS)
    between_primaries = supporters(history.arrays(SPELLS)) == 0
    later = spells[(spells["to_year"] > through) & spells["interstate"].fillna(False) & between_primaries]
    ends = later[list(ENDS.values())]
    later = later.assign(
        ccode1=ends.min(axis=1), ccode2=ends.max(axis=1), first_year=later["from_year"].clip(through + 1)
    )
    fought = later.groupby(list(ENDS), as_index=False)["first_year"].min()
    columns = [*ENDS, "name1", "name2", "first_year", "probability", "rank", "baseline_rank"]
    return made.forecast.pairs.merge(fought)[columns]


def check_in_words(check: pd.DataFrame, made: YearForecast) -> str:
    rank, of_baseline = check["rank"].median(), check["baseline_rank"].median()
    return (
        f"The {count(len(check), 'pair')} that UCDP later has in interstate conflict had a median rank of {rank:,.0f} "
        f"of {len(made.forecast.pairs):,} in the forecast for {made.year}; logit {of_baseline:,.0f}"
        + (", so the baseline wins." if of_baseline < rank else ".")
    )
