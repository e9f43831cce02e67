"""The graph's schema. Constraints, writes, reads and the schema page all follow from it.

Here is what the sources and the analyses share. Each declares the rest beside its own code, and `assembly` finds it.
"""

from collections.abc import Mapping
from functools import cache
from typing import cast

from westphalia.schema import assembly
from westphalia.schema.elements import ANY_SOURCE, Element, Node, Property, Relationship, first_wins

VERSION = 3

SPELL = (
    Property("from_year", "integer", "First year"),
    Property("to_year", "integer", "Last year; for an open spell, the source's last year"),
    Property("ongoing", "flag", "The source leaves the spell open"),
    Property("start_date", "date", "First day, or the earliest that it may be"),
    Property("end_date", "date", "Last day, or the latest that it may be; for an open spell, the last day with data"),
    Property("start_precision", "text", "What the source gives of the start: `day`, `month` or `year`"),
    Property("end_precision", "text", "What it gives of the end; `year` where it gives none"),
)
DATED_SPELL = (
    *SPELL,
    Property("start_month", "integer", "Month of the start"),
    Property("end_month", "integer", "Month of the end, where the source gives one"),
)
CCODE = Property("ccode", "integer", "Correlates of War state code")
YEAR_NUMBER = Property("year", "integer", "Calendar year")
RUN_ID = Property("run_id", "text", "The `Run` that wrote it")

PREDICTION = (
    Property("year", "integer", "Target year"),
    Property("probability", "float", "That it happens in that year"),
    Property("rank", "integer", "1 for the likeliest pair"),
    Property("model", "text", "The model's name"),
    Property("data_through", "integer", "The last year that the model saw"),
    RUN_ID,
)
"""The properties of a predicted relationship."""

INDICATOR_COLUMNS = {
    "SP.DYN.LE00.IN": Property("life_expectancy", "float", "Life expectancy at birth", "years"),
    "NY.GDP.PCAP.KD": Property("gdp_per_capita", "float", "GDP per head", "constant US dollars"),
    "SI.POV.DDAY": Property("poverty", "float", "People below the international poverty line", "percent"),
    "IT.NET.USER.ZS": Property("internet_use", "float", "People who use the internet", "percent"),
    "SP.POP.TOTL": Property("population", "float", "Population, by the World Bank", "people"),
    "EN.GHG.CO2.PC.CE.AR5": Property("co2_per_capita", "float", "CO2 emitted per head", "tonnes"),
}
"""The World Bank series that describe a country by default, and their names on `StateYear`."""
CURRENT_GDP = "NY.GDP.PCAP.CD"
DEFAULT_SERIES = INDICATOR_COLUMNS | {
    CURRENT_GDP: Property("ny_gdp_pcap_cd", "float", "GDP per head", "current US dollars")
}
"""With the one from which `gdp` is computed."""


STATE = Node(
    name="State",
    meaning="A member of the Correlates of War state system.",
    owners=("states",),
    key=("ccode",),
    own_properties=(
        CCODE,
        Property("name", "text", "COW's latest label for it; `StateYear.name` has the name of each year"),
        Property("abbr", "text", "COW abbreviation, which is not an ISO code"),
        Property("iso3", "text", "ISO code; missing for a state that no longer exists"),
        Property("region", "text", "World region, from the ranges of COW codes"),
    ),
)
STATE_YEAR = Node(
    name="StateYear",
    meaning="A state in a year in which it was a member on at least one day.",
    owners=("states",),
    key=("ccode", "year"),
    own_properties=(
        CCODE,
        YEAR_NUMBER,
        Property("name", "text", "What the state was called at the end of that year"),
        Property("cow_name", "text", "COW's label for it in that year"),
        Property("iso3", "text", "The ISO code that stands for the state in that year"),
        Property("start_date", "date", "First day of membership within the year"),
        Property("end_date", "date", "Last day of membership within the year"),
    ),
)
YEAR = Node(
    name="Year",
    meaning="A year of the state system.",
    owners=("states",),
    key=("year",),
    own_properties=(
        YEAR_NUMBER,
        Property("states", "integer", "Number of states"),
    ),
)
COUNTRY = Node(
    name="Country",
    meaning="A present-day economy or territory, as the maps and the World Bank know it.",
    owners=("land_borders", "worldbank", "states", "sea_borders"),
    key=("iso3",),
    combine=first_wins,
    own_properties=(
        Property("iso3", "text", "ISO code; XKX for Kosovo and CHI for the Channel Islands"),
        Property("name", "text", "Name, from the first of the owners that has one"),
    ),
)
SOURCE = Node(
    name="Source",
    meaning="A loaded data set.",
    owners=("westphalia",),
    key=("name",),
    own_properties=(
        Property("name", "text", "The name that `load` takes"),
        Property("title", "text", "The publisher's title"),
        Property("version", "text", "Release or vintage"),
        Property("sha256", "text", "Checksum of the file, or of the checksums of several"),
        Property("files", "text", "JSON: the name and checksum of each file"),
        Property("url", "text", "Where the publisher offers it"),
        Property("retrieved_at", "text", "When these files were first loaded (ISO 8601, UTC)"),
        Property("first_year", "integer", "First year covered; missing for present-day maps"),
        Property("last_year", "integer", "Last year covered"),
        Property("rows", "integer", "Rows in its files"),
        Property("licence", "text", "Terms of use"),
        Property("citation", "text", "How to cite it"),
        Property("bibtex", "text", "The same as BibTeX"),
        Property("consults", "texts", "The sources that it was reconciled with, which are to be cited beside it"),
        Property("columns", "text", "JSON: the columns that it adds to those of this schema"),
        Property("monthly_series", "text", "JSON: its monthly series"),
        Property("months", "integers", "The months that they cover"),
        Property("days_observed", "floats", "For each of `months`, the share of its days that were observed"),
        Property("provisional_from", "integer", "The first month whose values the publisher will still revise"),
        Property("notes", "texts", "What the load left out or corrected"),
        Property("fingerprint", "text", "Hash of all that the load depended on"),
    ),
)
RUN = Node(
    name="Run",
    meaning="The run of an analysis whose result is now in the graph.",
    owners=("westphalia",),
    key=("id",),
    own_properties=(
        Property("id", "text", "The analysis and a hash of its inputs, settings and code"),
        Property("analysis", "text", "The name that `analyze` takes"),
        Property("version", "integer", "A hash of the code that the method depends on"),
        Property("parameters", "text", "JSON: its settings"),
        Property("seed", "integer", "Random seed"),
        Property("input_hashes", "text", "JSON: a hash of each input as read from the graph"),
        Property("metrics", "text", "JSON: its scores, beside their baselines"),
        Property("first_year", "integer", "First year of a yearly result"),
        Property("last_year", "integer", "Its last year"),
        Property("title", "text", "The analysis in a few plain words"),
        Property("question", "text", "The research question that it answers"),
        Property("finding", "text", "The answer in one short line"),
        Property("verdict", "text", "`model wins`, `tie` or `baseline wins`; missing where nothing was compared"),
        Property("summary", "text", "The result in detail, with each score beside its baseline"),
        Property("descriptive", "flag", "Fitted on all years at once, so unfit to feed a forecast"),
        Property("incomplete", "flag", "A load has since deleted nodes that held part of its result"),
        Property("started_at", "text", "ISO 8601, UTC"),
        Property("finished_at", "text", "ISO 8601, UTC"),
    ),
)

OF = Relationship(name="OF", meaning="Its state.", owners=("states",), start=STATE_YEAR, end=STATE)
IN = Relationship(name="IN", meaning="Its year.", owners=("states",), start=STATE_YEAR, end=YEAR)
DYAD_SERIES = Relationship(
    name="DYAD_SERIES",
    meaning="A yearly series from one state to another. `trade` is exports, in millions of current US dollars.",
    owners=(ANY_SOURCE,),
    start=STATE,
    end=STATE,
    key=("name",),
    properties=(
        Property("name", "text", "`trade`, a plug-in's variable, or a column that you added"),
        Property("years", "integers", "The years that have a value"),
        Property("values", "floats", "One for each of `years`"),
    ),
    inseparable=("years", "values"),
    periods="years",
)
MONTHLY_SERIES = Relationship(
    name="MONTHLY_SERIES",
    meaning="A monthly series from one state to another, or to itself for a series of single states.",
    owners=(ANY_SOURCE,),
    start=STATE,
    end=STATE,
    key=("name",),
    properties=(
        Property("name", "text", "Such as `ucdp_deaths`, or a column that you added"),
        Property("months", "integers", "The months that have a value, as in 201902 for February 2019"),
        Property("values", "floats", "One for each of `months`"),
    ),
    inseparable=("months", "values"),
    periods="months",
)


_SHARED = (STATE, STATE_YEAR, YEAR, COUNTRY, SOURCE, RUN, OF, IN, DYAD_SERIES, MONTHLY_SERIES)


@cache
def by_name() -> Mapping[str, Element]:
    """Every label and relationship type by name. Nodes come before the relationships between them."""
    declared = assembly.with_declared(_SHARED).values()
    return {
        element.name: element for element in sorted(declared, key=lambda element: isinstance(element, Relationship))
    }


def nodes() -> list[Node]:
    return [element for element in by_name().values() if isinstance(element, Node)]


def relationships() -> list[Relationship]:
    return [element for element in by_name().values() if isinstance(element, Relationship)]


def node(label: str) -> Node:
    return cast(Node, by_name()[label])


def relationship(name: str) -> Relationship:
    return cast(Relationship, by_name()[name])
