"""Which countries are alike: `methods.embeddings` on today's borders and the countries' indicators.

Unlike in the post that the method follows, a border that a country has only through a distant territory is left out.
"""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.schema.elements import Property, Relationship, results_of
from westphalia.states.history import History
from westphalia.states.reads import Reads

_CODES = {column.name: code for code, column in schema.INDICATOR_COLUMNS.items()}
Indicator = Annotated[str, AfterValidator(lambda name: name.upper() if "." in name else _CODES.get(name, name))]
"""A World Bank code, which has dots, or the name of a `StateYear` property."""
PROPERTIES = {
    schema.COUNTRY.name: results_of(
        "embeddings",
        Property("embedding", "floats", "Unit vector, in the vector index `country_embedding`", indexed=True),
        Property("cluster", "integer", "Its cluster of similar countries, from 1 for the largest"),
    ),
}
SIMILAR_TO = Relationship(
    name="SIMILAR_TO",
    meaning="The end is among the countries most like the start.",
    owners=("embeddings",),
    start=schema.COUNTRY,
    end=schema.COUNTRY,
    result=True,
    properties=(
        Property("score", "float", "Cosine of the two embeddings"),
        Property("rank", "integer", "1 for the nearest"),
        Property("alike", "texts", "Indicators in which the two are among the closest quarter of pairs, closest first"),
        schema.RUN_ID,
    ),
)
PREDICTED_LINK = replace(
    SIMILAR_TO,
    name="PREDICTED_LINK",
    meaning="Two countries without a border that look most as if they had one.",
    symmetric=True,
    properties=(
        Property("score", "float", "Log odds of a border, were borders as common as their absence"),
        Property("rank", "integer", "1 for the highest"),
        Property("model", "text", "The scorer"),
        schema.RUN_ID,
    ),
)


class EmbeddingOptions(Options):
    indicators: tuple[Indicator, ...] = Field(tuple(schema.INDICATOR_COLUMNS), min_length=1)
    first_year: int = 0
    last_year: int = 9999
    borders: tuple[Literal["land", "sea"], ...] = Field(("land", "sea"), min_length=1)
    scorer: Literal["dot", "mlp", "logit"] = "dot"
    dimensions: int = Field(64, ge=2, le=512)
    epochs: int = Field(60, ge=2)
    """Of the first stage. The second starts from what those have learnt, and takes half as many."""
    splits: int = Field(3, ge=1)
    clusters: int = Field(8, ge=2)
    nearest: int = Field(10, ge=1)
    links: int = Field(100, ge=1)


def reads(options: EmbeddingOptions) -> Reads:
    columns = tuple(name for name in options.indicators if "." not in name)
    codes = tuple(name for name in options.indicators if "." in name)
    return Reads(columns, ("CODED_AS",) if columns else (), codes, countries=True)


def run(history: History, options: EmbeddingOptions, seed: int) -> Result:
    from westphalia.analytics.embeddings.results import embed_countries

    return embed_countries(history, options, seed)


CAPTIONS = {
    "scores": ("How well each model finds borders that were hidden from it; the baseline counts common neighbours."),
    "similarity_by_border": (
        "How alike two countries are, by the border that they share; the baseline is pairs with no border."
    ),
    "clusters": (
        "Groups of countries with similar vectors; compare them with plain geography, which they mostly follow."
    ),
}
ANALYSIS = Analysis(
    "embeddings",
    EmbeddingOptions,
    reads,
    run,
    descriptive=True,
    title="Similar countries",
    question="Which countries are alike, and are those the ones that share a border?",
    captions=CAPTIONS,
    optional=("worldbank",),
    elements=[SIMILAR_TO, PREDICTED_LINK],
    properties=PROPERTIES,
)
