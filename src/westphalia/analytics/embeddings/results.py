"""The analysis from the graph's tables to its results."""

import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.embeddings import EmbeddingOptions, figures, links, similarity, stages
from westphalia.analytics.embeddings.atlas import NO_BORDER, read_atlas
from westphalia.analytics.embeddings.stages import BASELINE, LOGIT, UNIFIED
from westphalia.methods.result import verdict
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.words import count

LISTED = 100
ENDS = {"iso3_1": "start_iso3", "iso3_2": "end_iso3"}


def embed_countries(history: History, options: EmbeddingOptions, seed: int) -> Result:
    atlas = read_atlas(history, options)
    tried = stages.trials(atlas.layers, atlas.borders, options, seed)
    final = stages.fit(atlas.layers, atlas.borders, links.strangers(atlas.borders, len(atlas)), options, seed)
    scores = stages.held_out_scores(tried)
    clustered = atlas.countries[atlas.known].assign(
        cluster=similarity.clusters(final.vectors[atlas.known], options.clusters, seed)
    )
    countries = atlas.countries.assign(cluster=clustered["cluster"].astype("Int64"))
    nearest = similarity.nearest_table(atlas, final.vectors, options.nearest)
    model = LOGIT if options.scorer == "logit" else UNIFIED
    candidates = similarity.describe(atlas, similarity.pairs_among(atlas.known), score=final.scores[model])
    predicted = candidates[candidates["border"] == NO_BORDER].nlargest(options.links, "score")
    predicted = predicted.assign(rank=range(1, len(predicted) + 1), model=options.scorer)
    pairs = similarity.by_basis(atlas, final.vectors, tried)
    by_border = similarity.by_border(pairs)
    raw = pairs[pairs["basis"] == similarity.RAW].drop(columns="basis").rename(columns={"similarity": "raw_similarity"})
    measured = pairs[pairs["basis"] == similarity.TRAINED].drop(columns="basis").merge(raw)
    apart = measured["border"] == NO_BORDER
    auc = dict(zip(scores["model"], scores["auc"], strict=True))
    winner = max(auc, key=auc.__getitem__)
    summary = (
        f"{len(atlas)} countries from {count(len(atlas.layers), 'indicator')}. AUC on held-out borders over "
        f"{count(options.splits, 'split')}: {UNIFIED} {auc[UNIFIED]:.3f}, {LOGIT} {auc[LOGIT]:.3f}; "
        f"{verdict(auc[model], auc[BASELINE], BASELINE)}. Best: {winner}."
    )
    return Result(
        summary,
        {
            "countries": len(atlas),
            "borders": len(atlas.borders),
            "indicators": list(atlas.layers),
            "auc": auc,
            "winner": winner,
        },
        [
            Table(schema.COUNTRY, countries[["iso3", "cluster"]].assign(embedding=final.vectors.tolist())),
            Table(schema.SIMILAR_TO, nearest[[*ENDS, "score", "rank", "alike"]].rename(columns=ENDS)),
            Table(schema.PREDICTED_LINK, predicted[[*ENDS, "score", "rank", "model"]].rename(columns=ENDS)),
        ],
        {
            "scores": scores,
            "embeddings": countries[["iso3", "name", "cluster"]].join(pd.DataFrame(final.vectors).add_prefix("d")),
            "nearest": nearest,
            "predicted_links": predicted.drop(columns="border"),
            "similar_without_border": measured[apart].nlargest(LISTED, "similarity"),
            "dissimilar_neighbours": measured[~apart].nsmallest(LISTED, "similarity"),
            "similarity_by_border": by_border,
        },
        {
            "scores": figures.scores(scores, options.splits),
            "similarity_by_border": figures.similarity_by_border(by_border),
            "clusters": figures.cluster_map(clustered, final.vectors[atlas.known]),
        },
    )
