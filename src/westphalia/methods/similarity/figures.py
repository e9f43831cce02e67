"""The figures of `embeddings`."""

import altair as alt
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from westphalia.methods.charts import DARK, GREY, shaped
from westphalia.methods.similarity.stages import BASELINE, LOGIT
from westphalia.words import count, heading

LIGHT = "#a6cee3"


def scores(auc: pd.DataFrame, splits: int, ties: str = "ties") -> alt.LayerChart:
    kinds = auc["model"].map({BASELINE: "Baseline", LOGIT: "Logit"}).fillna("GraphSAGE")
    axis = alt.X("auc:Q", title="AUC (0.5 is chance)").scale(domain=[min(0.5, auc["lowest"].min()), 1])
    base = alt.Chart(auc.assign(kind=kinds, model=auc["model"].map(heading)), width=420).encode(
        y=alt.Y("model:N", title=None, sort=None).axis(labelLimit=260)
    )
    ranges = base.mark_rule(color=GREY).encode(x="lowest:Q", x2="highest:Q")
    points = base.mark_point(filled=True, size=90, opacity=1).encode(
        *shaped("kind", None, ["GraphSAGE", "Logit", "Baseline"]), x=axis
    )
    values = base.mark_text(align="right", dx=-8, color=DARK).encode(x="lowest:Q", text=alt.Text("auc:Q", format=".3f"))
    subtitle = f"Mean and range over {count(splits, 'split')}, each hiding a tenth of the {ties} from every model."
    return (points + ranges + values).properties(title=alt.Title(f"Predicting held-out {ties}", subtitle=subtitle))


def similarity_by(summary: pd.DataFrame, kind: str, order: list[str]) -> alt.FacetChart:
    """`order` is that of the values in the column `kind`."""
    summary = summary.assign(basis=summary["basis"].map(heading))
    kinds = alt.X(f"{kind}:N", title=kind.capitalize(), sort=order).axis(labelAngle=0)
    base = alt.Chart(summary, width=190, height=240).encode(x=kinds)
    similarity = alt.Y("p05:Q", title="Cosine similarity").scale(domain=[-1, 1])
    boxes = alt.layer(
        base.mark_rule(color="#555").encode(y=similarity, y2="p95:Q"),
        base.mark_bar(size=26, color=LIGHT).encode(y="p25:Q", y2="p75:Q"),
        base.mark_tick(color=DARK, size=26, thickness=2, opacity=1).encode(y="median:Q"),
    )
    subtitle = "The model was trained to give the left panel; the rest is the test. Whiskers run from 5% to 95%."
    return boxes.facet(
        column=alt.Column("basis:N", title=None, sort=summary["basis"].unique().tolist()).header(labelFontSize=12),
        title=alt.Title("Are neighbours alike?", subtitle=subtitle),
    )


def clusters(units: pd.DataFrame) -> alt.Chart:
    placed = units.dropna(subset="cluster")
    points = placed[["name", "cluster"]].astype({"cluster": int})
    points[["x", "y"]] = PCA(2, svd_solver="full").fit_transform(np.stack(placed["embedding"]))
    title = alt.Title("Clusters", subtitle="On the first two principal components of the embeddings.")
    return (
        alt.Chart(points, width=420, height=420, title=title)
        .mark_point(filled=True, size=60, opacity=0.8)
        .encode(
            *shaped("cluster", "Cluster", range(1, points["cluster"].max() + 1)),
            x=alt.X("x:Q", title="First component"),
            y=alt.Y("y:Q", title="Second component"),
            tooltip="name:N",
        )
    )
