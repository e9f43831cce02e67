"""The figures of `latent`: the paper's 9, 10 and 11, the units' positions, and the blocs beside their baseline."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import WIDTH
from westphalia.methods.graph_networks.figures.parts import Titled, in_bands, series
from westphalia.methods.period_axis import PERIOD, along_periods, some_periods
from westphalia.network.periods import span
from westphalia.network.temporal import Keys

COMPONENTS = ["latent_1", "latent_2"]
PROBABILITIES = r"^bloc\d+_probability$"


def positions(units: pd.DataFrame, keys: Keys) -> alt.FacetChart:
    rows = units[units[keys.time].isin(some_periods(units[keys.time], None))]
    periods = [span(period, period) for period in rows[keys.time]]
    points = (
        alt.Chart(rows[[*COMPONENTS, "bloc"]].assign(**{PERIOD: periods}), width=190, height=190)
        .mark_circle(size=28)
        .encode(x="latent_1:Q", y="latent_2:Q", color=_bloc_colours(units))
    )
    title = alt.Title(f"Each {keys.unit_noun}'s position", subtitle="The embedding's two principal components.")
    return points.facet(
        column=alt.Column(f"{PERIOD}:O", title=keys.time, sort=list(dict.fromkeys(periods))), title=title
    )


def latent_densities(units: pd.DataFrame, keys: Keys, label: str, period: Any = None) -> alt.FacetChart:
    """Of the given period, or else of the last with a label."""
    labelled = units.dropna(subset=label)
    period = some_periods(labelled[keys.time], None if period is None else [period])[-1]
    rows = labelled[labelled[keys.time] == period]
    kinds = {value: f"{value} ({size} {keys.unit_noun}s)" for value, size in rows[label].value_counts().items()}
    values = rows[COMPONENTS].assign(kind=[kinds[value] for value in rows[label]]).melt("kind", var_name="component")
    reach = 1.4 * values["value"].abs().max()
    curves = (
        alt.Chart(values, width=290, height=190)
        .transform_density("value", groupby=["kind", "component"], extent=[-reach, reach], steps=120)
        .mark_area(opacity=0.35, line=True)
        .encode(
            x=alt.X("value:Q", title=None),
            y=alt.Y("density:Q", title="Density").stack(None),
            color=alt.Color("kind:N", title=label),
        )
    )
    title = alt.Title(
        f"The latent components in {span(period, period)}, by {label}",
        subtitle="The network was trained on these labels, so a gap between the curves is no test.",
    )
    return curves.facet(column=alt.Column("component:N", title=None), title=title)


def cohesion(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    # With a row for each bloc in each period, a line breaks where its bloc is empty.
    rows = rows.pivot(index=PERIOD, columns="bloc", values="cohesion").melt(ignore_index=False).reset_index()
    lines = (
        alt.Chart(rows, width=WIDTH, height=200)
        .mark_line(point=alt.OverlayMarkDef(size=12))
        .encode(x=axis, y=alt.Y("value:Q", title="Cohesion").scale(zero=False), color=alt.Color("bloc:N", title="Bloc"))
    )
    title = alt.Title(
        "The cohesion of each bloc",
        subtitle=f"The mean cosine between its {keys.unit_noun}s' embeddings. It moves when they join or leave, too.",
    )
    return alt.vconcat(lines, *series(periods.drop_duplicates(keys.time), keys, beside), title=title)


def memberships(units: pd.DataFrame, keys: Keys, ids: Sequence[Any] = ()) -> alt.FacetChart:
    rows, names = _chosen(units, keys, ids, most=6)
    rows, axis = in_bands(rows, keys, labelled=4)
    shares = rows.melt([PERIOD, "name"], list(rows.filter(regex=PROBABILITIES)), "number", "probability")
    shares["bloc"] = shares.pop("number").str.extract(r"(\d+)", expand=False).astype(int)
    areas = (
        alt.Chart(shares, width=215, height=110)
        .mark_bar(width=alt.RelativeBandSize(1.1))
        .encode(
            x=axis,
            y=alt.Y("probability:Q", title=None).scale(domain=[0, 1]).axis(format="%", tickCount=2),
            color=_bloc_colours(units),
        )
    )
    title = alt.Title(
        "The probability of belonging to each bloc",
        subtitle=f"How near the {keys.unit_noun} is to each bloc's centre. It leaves out doubt about the fit itself.",
    )
    return areas.facet(alt.Facet("name:N", title=None, sort=names), columns=3, title=title)


def blocs(units: pd.DataFrame, keys: Keys, ids: Sequence[Any] = ()) -> alt.FacetChart:
    rows, names = _chosen(units, keys, ids, most=16)
    rows, axis = in_bands(rows, keys, labelled=5)
    kinds, subtitle = {"bloc": "Bloc"}, "White: not in the network."
    if "baseline_bloc" in rows:
        kinds = {"bloc": "Embedding and alignment", "baseline_bloc": "Baseline: alignment alone"}
        subtitle = "The two sides are numbered apart. White: not in the network, or no alignment."
    cells = rows.rename(columns=kinds).melt([PERIOD, "name"], list(kinds.values()), "kind", "bloc").dropna()
    grid = (
        alt.Chart(cells.astype({"bloc": int}), width=330)
        .mark_rect()
        .encode(x=axis, y=alt.Y("name:N", title=None, sort=names).scale(paddingInner=0.12), color=_bloc_colours(units))
    )
    column = alt.Column("kind:N", title=None, sort=list(kinds.values()))
    return grid.facet(column=column, title=alt.Title("Blocs", subtitle=subtitle))


def _bloc_colours(units: pd.DataFrame) -> alt.Color:
    numbers = range(1, len(units.filter(regex=PROBABILITIES).columns) + 1)
    return alt.Color("bloc:N", title="Bloc").scale(domain=list(numbers))


def _chosen(units: pd.DataFrame, keys: Keys, ids: Sequence[Any], most: int) -> tuple[pd.DataFrame, list[str]]:
    """The rows of these units, or else of those that stay longest, each under its latest name; and the names."""
    ids = list(ids) or units[keys.unit].value_counts().index[:most].tolist()
    names = units.groupby(keys.unit)["name"].last().loc[ids]
    names = names.mask(names.duplicated(keep=False), [f"{name} ({unit})" for unit, name in names.items()])
    rows = units[units[keys.unit].isin(ids)]
    return rows.assign(name=rows[keys.unit].map(names)), names.tolist()
