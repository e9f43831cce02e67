"""The figures of `latent`: the paper's 9, 10 and 11, the units' positions, and the blocs beside their baseline."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import WIDTH, coloured, dashed, shaped
from westphalia.methods.graph_networks.figures.parts import Titled, in_steps, runs, series
from westphalia.methods.period_axis import PERIOD, along_periods, axis_title, some_periods
from westphalia.network.periods import span
from westphalia.network.temporal import Keys
from westphalia.output.palette import bloc_colour, is_dark
from westphalia.words import count, heading

COMPONENTS = {"latent_1": "First component", "latent_2": "Second component"}
PROBABILITIES = r"^bloc\d+_probability$"
FLAG = {0: "No", 1: "Yes"}
GREYS = ["#555555", "#e6e6e6", "#999999", "#c4c4c4"]
DIGIT = 5
"""Pixels that a bloc's number needs."""


def positions(units: pd.DataFrame, keys: Keys) -> alt.FacetChart:
    rows = units[units[keys.time].isin(some_periods(units[keys.time], None))]
    periods = [span(period, period) for period in rows[keys.time]]
    points = (
        alt.Chart(rows[[*COMPONENTS, "bloc"]].assign(**{PERIOD: periods}), width=190, height=190)
        .mark_point(filled=True, size=32)
        .encode(
            *shaped("bloc", "Bloc", _numbers(units)),
            x=alt.X("latent_1:Q", title=COMPONENTS["latent_1"]),
            y=alt.Y("latent_2:Q", title=COMPONENTS["latent_2"]),
        )
    )
    title = alt.Title(f"Each {keys.unit_noun}'s position", subtitle="The embedding's two principal components.")
    return points.facet(
        column=alt.Column(f"{PERIOD}:O", title=axis_title(keys.time), sort=list(dict.fromkeys(periods))), title=title
    )


def latent_densities(units: pd.DataFrame, keys: Keys, label: str, period: Any = None) -> alt.FacetChart:
    """Of the given period, or else of the last with a label."""
    labelled = units.dropna(subset=label)
    period = some_periods(labelled[keys.time], None if period is None else [period])[-1]
    rows = labelled[labelled[keys.time] == period]
    words = FLAG if set(labelled[label]) <= FLAG.keys() else {}
    sizes = rows[label].value_counts().loc[lambda sizes: sizes > 0].sort_index()
    kinds = {value: f"{words.get(value, value)} ({count(size, keys.unit_noun)})" for value, size in sizes.items()}
    values = rows[list(COMPONENTS)].rename(columns=COMPONENTS).assign(kind=[kinds[value] for value in rows[label]])
    values = values.melt("kind", var_name="component")
    reach = 1.4 * values["value"].abs().max()
    curves = (
        alt.Chart(values, width=290, height=190)
        .transform_density("value", groupby=["kind", "component"], extent=[-reach, reach], steps=120)
        .mark_line()
        .encode(
            *dashed("kind", heading(label), list(kinds.values())),
            x=alt.X("value:Q", title=None),
            y=alt.Y("density:Q", title="Density"),
        )
    )
    title = alt.Title(
        f"Where each kind of {keys.unit_noun} lies in the embedding, {span(period, period)}",
        subtitle="The model was trained on these labels, so a gap between the curves is no test.",
    )
    return curves.facet(column=alt.Column("component:N", title=None), title=title)


def cohesion(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    # With a row for each bloc in each period, a line breaks where its bloc is empty.
    rows = rows.pivot(index=PERIOD, columns="bloc", values="cohesion").melt(ignore_index=False).reset_index()
    colour, shape = shaped("bloc", "Bloc", range(1, rows["bloc"].max() + 1))
    base = alt.Chart(rows, width=WIDTH, height=240).encode(
        colour, x=axis, y=alt.Y("value:Q", title="Cohesion").scale(zero=False)
    )
    lines = base.mark_line(strokeWidth=1) + base.mark_point(filled=True, size=36, opacity=1).encode(shape)
    title = alt.Title(
        "The cohesion of each bloc",
        subtitle=f"The mean cosine between its {keys.unit_noun}s' embeddings. It moves when they join or leave, too.",
    )
    return alt.vconcat(lines, *series(periods.drop_duplicates(keys.time), keys, beside), title=title)


def memberships(units: pd.DataFrame, keys: Keys, ids: Sequence[Any] = ()) -> alt.FacetChart:
    rows, names = _chosen(units, keys, ids, most=6)
    rows, axis = in_steps(rows, keys, labelled=4)
    shares, width = rows.filter(regex=PROBABILITIES).set_axis(_numbers(units), axis=1), 215
    tops, bottoms = shares.cumsum(axis=1), shares.cumsum(axis=1) - shares
    bands = pd.concat(
        rows[["name", "start", "end"]].assign(bloc=bloc, low=bottoms[bloc], high=tops[bloc]) for bloc in shares
    ).query("high - low > 0.005")
    spells = _wide_enough(runs(rows, "name", "bloc"), width, digits=2)
    middles = spells[["name", "bloc", "middle"]].assign(start=spells["middle"].round() - 0.5)
    # Each band reaches a little under the next, or a hairline would show between them.
    bands = bands.merge(middles, how="left").eval("end = end + 0.15").eval("centre = (low + high) / 2")
    base = alt.Chart(bands.sort_values("start").round(3), width=width, height=110)
    share = alt.Y("low:Q", title=None).scale(domain=[0, 1]).axis(format="%", tickCount=2)
    areas = base.mark_rect(clip=True).encode(
        coloured("bloc", "Bloc", _numbers(units)), x=axis, x2="end:Q", y=share, y2="high:Q"
    )
    colours = {bloc: bloc_colour(bloc) for bloc in _numbers(units)}
    numbers = _lettering(base.transform_filter("isValid(datum.middle)"), colours, 12).encode(y="centre:Q")
    subtitle = [
        f"How near the {keys.unit_noun} is to each bloc's centre. It leaves out doubt about the fit itself.",
        "Blocs are stacked from 1 upwards, and the likeliest is numbered.",
    ]
    title = alt.Title("The probability of belonging to each bloc", subtitle=subtitle)
    return (areas + numbers).facet(alt.Facet("name:N", title=None, sort=names), columns=3, title=title)


def blocs(units: pd.DataFrame, keys: Keys, ids: Sequence[Any] = ()) -> alt.HConcatChart:
    """The baseline's groups are not the blocs, so they have letters and greys."""
    rows, names = _chosen(units, keys, ids, most=16)
    rows, axis = in_steps(rows, keys, labelled=7)
    has_baseline = "baseline_bloc" in rows
    width = 380 if has_baseline else WIDTH

    def panel(spells: pd.DataFrame, colours: Mapping[Any, str], kind: str, row: alt.Y) -> alt.LayerChart:
        colour = alt.Color("bloc:N", title=kind).scale(domain=list(colours), range=list(colours.values()))
        bars = alt.Chart(spells).mark_rect(stroke="white", strokeWidth=0.5)
        bars = bars.encode(colour.legend(orient="bottom", columns=8), x=axis, x2="end:Q", y=row)
        numbers = _lettering(alt.Chart(_wide_enough(spells, width, digits=1)), colours, 9).encode(y=row)
        return alt.LayerChart(layer=[bars, numbers], width=width)

    row = alt.Y("name:N", title=None).scale(domain=names, paddingInner=0.12).axis(labelLimit=240)
    panels = [panel(runs(rows, "name", "bloc"), {bloc: bloc_colour(bloc) for bloc in _numbers(units)}, "Bloc", row)]
    subtitle = "A bloc is a likeness, not a membership. Blank: not in the network."
    if has_baseline:
        letters = {bloc: chr(ord("A") + (bloc - 1) % 26) for bloc in _numbers(units)}
        groups = runs(rows, "name", "baseline_bloc")
        groups["bloc"] = groups["baseline_bloc"].map(letters)
        greys = dict(zip(letters.values(), cycle(GREYS), strict=False))
        panels.append(panel(groups, greys, "Baseline: groups by the alignment alone", row.axis(None)))
        subtitle = "A bloc is a likeness, not a membership. Blank: not in the network, or on the right no alignment."
    title = alt.Title(f"The bloc of some {keys.unit_noun}s", subtitle=subtitle)
    return alt.hconcat(*panels, title=title).resolve_scale(color="independent")


def _numbers(units: pd.DataFrame) -> range:
    return range(1, len(units.filter(regex=PROBABILITIES).columns) + 1)


def _wide_enough(spells: pd.DataFrame, width: int, digits: int) -> pd.DataFrame:
    """Those with room for so many digits, where all together are `width` pixels wide."""
    pixels = width * (spells["end"] - spells["start"]) / (spells["end"].max() + 0.5)
    return spells[pixels >= DIGIT * digits]


def _lettering(chart: alt.Chart, colours: Mapping[Any, str], size: int) -> alt.Chart:
    """Each row's `bloc` at its `middle`, in an ink that reads on that bloc's colour."""
    on_dark = alt.FieldOneOfPredicate("bloc", [bloc for bloc, colour in colours.items() if is_dark(colour)])
    ink = alt.when(on_dark).then(alt.value("white")).otherwise(alt.value("black"))
    return chart.mark_text(fontSize=size, fontWeight="bold").encode(x="middle:Q", text="bloc:N", color=ink)


def _chosen(units: pd.DataFrame, keys: Keys, ids: Sequence[Any], most: int) -> tuple[pd.DataFrame, list[str]]:
    """The rows of these units, each under its latest name; and the names.

    By default they are those that stay longest, with half of the places kept for such as change their bloc.
    """
    longest = units[keys.unit].value_counts().index
    changing = longest[units.groupby(keys.unit)["bloc"].nunique().loc[longest] > 1]
    ids = list(ids) or list(dict.fromkeys([*changing[: most // 2], *longest]))[:most]
    names = units.groupby(keys.unit)["name"].last().loc[ids]
    names = names.mask(names.duplicated(keep=False), [f"{name} ({unit})" for unit, name in names.items()])
    rows = units[units[keys.unit].isin(ids)]
    return rows.assign(name=rows[keys.unit].map(names)), names.tolist()
