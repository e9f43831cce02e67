"""The figures of `latent`: the paper's 9, 10 and 11, and the blocs beside their baseline."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from westphalia import schema
from westphalia.methods.charts import WIDTH, over_years, shown_years, year_axis

BLOC = alt.Color("bloc:N", title="Bloc").scale(domain=list(range(1, schema.BLOCS + 1)))
PAPERS_STATES = (2, 365, 710, 200, 475, 140)
"""The United States, Russia, China, the United Kingdom, Nigeria and Brazil."""
LANDMARKS = (*PAPERS_STATES, 220, 255, 260, 265, 290, 40, 740, 750, 651, 630)


def latent_densities(states: pd.DataFrame, year: int | None = None) -> alt.FacetChart:
    (year,) = shown_years(states["year"], [year] if year else None, (2010,))
    rows = states[states["year"] == year]
    sizes = rows["in_dispute"].value_counts()
    kinds = {flag: f"{words} ({sizes.get(flag, 0)} states)" for flag, words in enumerate(("In none", "In a dispute"))}
    values = rows.assign(kind=rows["in_dispute"].map(kinds)).melt("kind", ["latent_1", "latent_2"], "component")
    reach = 1.4 * values["value"].abs().max()
    curves = (
        alt.Chart(values, width=290, height=190)
        .transform_density("value", groupby=["kind", "component"], extent=[-reach, reach], steps=120)
        .mark_area(opacity=0.35, line=True)
        .encode(
            x=alt.X("value:Q", title=None),
            y=alt.Y("density:Q", title="Density").stack(None),
            color=alt.Color("kind:N", title=None, sort=list(kinds.values())),
        )
    )
    title = alt.Title(
        f"The latent components in {year}, by dispute involvement",
        subtitle="The network was trained on these labels, so a gap between the curves is no test.",
    )
    return curves.facet(column=alt.Column("component:N", title=None), title=title)


def cohesion(years: pd.DataFrame) -> alt.VConcatChart:
    lines = (
        alt.Chart(years, width=WIDTH, height=200)
        .mark_line(point=alt.OverlayMarkDef(size=12))
        .transform_impute("cohesion", "year", groupby=["bloc"], value=None)
        .encode(x=year_axis(), y=alt.Y("cohesion:Q", title="Cohesion").scale(zero=False), color=BLOC)
    )
    title = alt.Title(
        "The cohesion of each bloc, and disputes",
        subtitle="The mean cosine between its states' embeddings. It moves when states join or leave, too.",
    )
    return alt.vconcat(
        lines, *over_years(years.drop_duplicates("year"), {"disputes": "Disputes under way"}), title=title
    )


def memberships(states: pd.DataFrame, ccodes: Sequence[int] = ()) -> alt.FacetChart:
    rows = _chosen(states, ccodes, PAPERS_STATES)
    shares = rows.melt(["year", "state"], list(rows.filter(regex=r"^bloc\d_")), "bloc", "probability")
    areas = (
        alt.Chart(shares.assign(bloc=shares["bloc"].str[4].astype(int)), width=215, height=110)
        .mark_bar(width=alt.RelativeBandSize(1.1))
        .encode(
            x=alt.X("year:O", title=None).axis(labelAngle=0, values=_decades(rows), ticks=False),
            y=alt.Y("probability:Q", title=None).scale(domain=[0, 1]).axis(format="%", tickCount=2),
            color=BLOC,
        )
    )
    title = alt.Title(
        "The probability of belonging to each bloc",
        subtitle="It says how near the state is to each bloc's centre, and leaves out doubt about the fit itself.",
    )
    return areas.facet(alt.Facet("state:N", title=None, sort=list(rows["state"].unique())), columns=3, title=title)


def blocs(states: pd.DataFrame, ccodes: Sequence[int] = ()) -> alt.FacetChart:
    rows = _chosen(states, ccodes, LANDMARKS)
    kinds = {"bloc": "Embedding and alignment", "baseline_bloc": "Baseline: alignment alone"}
    kinds = kinds if "baseline_bloc" in rows else {"bloc": "No baseline: too few values of alignment"}
    cells = rows.rename(columns=kinds).melt(["year", "state"], list(kinds.values()), "kind", "bloc").dropna()
    grid = (
        alt.Chart(cells.astype({"bloc": int}), width=330)
        .mark_rect()
        .encode(
            x=alt.X("year:O", title=None).axis(labelAngle=0, values=_decades(rows), ticks=False),
            y=alt.Y("state:N", title=None, sort=list(rows["state"].unique())).scale(paddingInner=0.12),
            color=BLOC,
        )
    )
    title = alt.Title("Blocs", subtitle="The two sides are numbered apart. White: not a state, or no alignment.")
    return grid.facet(column=alt.Column("kind:N", title=None, sort=list(kinds.values())), title=title)


def _chosen(states: pd.DataFrame, ccodes: Sequence[int], usual: Sequence[int]) -> pd.DataFrame:
    """The states' rows in the order given, each under its latest name."""
    names = states.groupby("ccode")["name"].last()
    chosen = list(ccodes) or [ccode for ccode in usual if ccode in names] or names.index[: len(usual)]
    return pd.DataFrame({"ccode": chosen, "state": names[chosen].to_numpy()}).merge(states)


def _decades(rows: pd.DataFrame) -> list[int]:
    years = sorted(set(rows["year"]))
    return [year for year in years if year % (20 if len(years) > 30 else 5) == 0] or years
