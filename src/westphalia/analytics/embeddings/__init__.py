"""Which countries are alike: `methods.embeddings` on today's borders and the countries' indicators.

Unlike in the post that the method follows, a border that a country has only through a distant territory is left out.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.states.history import History
from westphalia.states.reads import Reads

_CODES = {column.name: code for code, column in schema.INDICATOR_COLUMNS.items()}
Indicator = Annotated[str, AfterValidator(lambda name: name.upper() if "." in name else _CODES.get(name, name))]
"""A World Bank code, which has dots, or the name of a `StateYear` property."""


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
    "embeddings", EmbeddingOptions, reads, run, descriptive=True, captions=CAPTIONS, optional=("worldbank",)
)
