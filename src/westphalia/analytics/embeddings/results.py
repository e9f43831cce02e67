"""The method's result in the words of countries and borders."""

import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.embeddings import PREDICTED_LINK, SIMILAR_TO, EmbeddingOptions
from westphalia.analytics.embeddings.countries import NEIGHBOURS, NO_BORDER, PAIR, country_network
from westphalia.analytics.embeddings.figures import cluster_map
from westphalia.methods.similarity import figures
from westphalia.methods.similarity.comparisons import similarity_by
from westphalia.methods.similarity.embeddings import HELD_OUT, RAW, TRAINED, about_scores, embeddings, in_one_line
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.words import count

LISTED = 100
ENDS = dict(zip(PAIR, ("start_iso3", "end_iso3"), strict=True))
BASES = {TRAINED: "trained on these borders", HELD_OUT: "held-out borders", RAW: "raw indicators"}


def embed_countries(history: History, options: EmbeddingOptions, seed: int) -> Result:
    network = country_network(history, options)
    result = embeddings(
        network,
        ties=NEIGHBOURS,
        attributes=network.attributes,
        scorer=options.scorer,
        dimensions=options.dimensions,
        epochs=options.epochs,
        splits=options.splits,
        clusters=options.clusters,
        nearest=options.nearest,
        links=None,
        seed=seed,
    )
    borders = network.as_directed().panel("border", periods=network.periods[-1]).astype({"border": str})

    def with_borders(pairs: pd.DataFrame) -> pd.DataFrame:
        named = pairs.merge(borders).rename(columns={"name1": "name_1", "name2": "name_2"})
        return named[["iso3_1", "name_1", "iso3_2", "name_2", "border", *pairs.loc[:, "tied":].columns[1:]]]

    nearest, candidates, pairs = map(with_borders, (result.nearest, result.predicted_links, result.similarities))
    predicted = candidates[candidates["border"] == NO_BORDER].head(options.links).drop(columns="border")
    predicted = predicted.assign(rank=range(1, len(predicted) + 1), model=options.scorer)
    by_border = similarity_by(pairs.assign(basis=pairs["basis"].map(BASES)), "border", NO_BORDER)
    trained, raw = (pairs[pairs["basis"] == basis].drop(columns="basis") for basis in (TRAINED, RAW))
    measured = trained.merge(raw.rename(columns={"similarity": "raw_similarity"}))
    apart = measured["border"] == NO_BORDER
    countries = result.units.merge(history.frame("Country")[["iso3", "outline", "location"]])
    indicators = [attribute.name for attribute in network.attributes]
    return Result(
        finding=in_one_line(result.metrics, "borders"),
        verdict=result.verdict,
        summary=(
            f"Each of {len(countries)} countries has a vector, from its borders and "
            f"{count(len(indicators), 'indicator')}. "
            f"{about_scores(result.metrics, 'borders')}"
        ),
        metrics={"countries": len(countries), "borders": result.metrics["ties"], "indicators": indicators}
        | {name: result.metrics[name] for name in ("auc", "winner")},
        tables=[
            Table(schema.COUNTRY, countries[["iso3", "cluster", "embedding"]]),
            Table(SIMILAR_TO, nearest[[*ENDS, "score", "rank", "alike"]].rename(columns=ENDS)),
            Table(PREDICTED_LINK, predicted[[*ENDS, "score", "rank", "model"]].rename(columns=ENDS)),
        ],
        exports={
            "scores": result.scores,
            "embeddings": result.tables["units"].drop(columns="year"),
            "nearest": nearest,
            "predicted_links": predicted,
            "similar_without_border": measured[apart].nlargest(LISTED, "similarity"),
            "dissimilar_neighbours": measured[~apart].nsmallest(LISTED, "similarity"),
            "similarity_by_border": by_border,
        },
        figures={
            "scores": figures.scores(result.scores, options.splits, "borders"),
            "similarity_by_border": figures.similarity_by(by_border, "border", ["both", "land", "sea", NO_BORDER]),
            "clusters": cluster_map(countries.dropna(subset="cluster")),
        },
    )
