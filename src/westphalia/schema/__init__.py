"""The graph's schema. Constraints, writes, reads and the schema page all follow from it.

Here is what the sources and the analyses share. Each declares the rest beside its own code, and `assembly` finds it.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import cast

from westphalia.schema import assembly
from westphalia.schema.elements import Element, Kind, Node, Property, Relationship, first_wins

VERSION = 3


def _owned(owner: str, *properties: Property, result: bool = False) -> tuple[Property, ...]:
    return tuple(replace(declared, owner=owner, result=result) for declared in properties)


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

INDICATOR_COLUMNS = {
    "SP.DYN.LE00.IN": Property("life_expectancy", "float", "Life expectancy at birth", "years"),
    "NY.GDP.PCAP.KD": Property("gdp_per_capita", "float", "GDP per head", "constant US dollars"),
    "SI.POV.DDAY": Property("poverty", "float", "People below the international poverty line", "percent"),
    "IT.NET.USER.ZS": Property("internet_use", "float", "People who use the internet", "percent"),
    "SP.POP.TOTL": Property("population", "float", "Population, by the World Bank", "people"),
    "EN.GHG.CO2.PC.CE.AR5": Property("co2_per_capita", "float", "CO2 emitted per head", "tonnes"),
}
"""The default World Bank series, and their names on `StateYear`."""

BLOCS = 4
_PER_DIMENSION: tuple[tuple[str, Kind, str], ...] = (
    ("births", "floats", "Births in the H{} persistence diagram"),
    ("deaths", "floats", "Deaths in the H{} persistence diagram"),
    ("entropy", "float", "Persistence entropy of H{} alone"),
    ("image", "floats", "H{} persistence image, row by row"),
    ("pc1", "float", "First functional principal component of the H{} images"),
    ("pc2", "float", "Second functional principal component of the H{} images"),
)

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
        *_owned(
            "latent",
            Property("embedding", "floats", "Its vector, in the vector index `stateyear_embedding`", indexed=True),
            Property("latent", "floats", "The first two principal components of `embedding`", items=2),
            Property("bloc", "integer", "Its bloc, from 1 to 4; a number means the same in every year", is_code=True),
            Property("bloc_imputed", "flag", "It has no ideal point near that year, so those of its ties stand in"),
            Property(
                "bloc_probabilities", "floats", "How likely it is to belong to each of the four blocs", items=BLOCS
            ),
            result=True,
        ),
        *_owned(
            "signed",
            Property(
                "camp",
                "integer",
                "1 for the larger of the year's two opposing camps, or 2; missing without a side",
                is_code=True,
            ),
            Property("frustration", "integer", "Its ties that the camps break; missing where the best splits differ"),
            result=True,
        ),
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
        *_owned(
            "topology",
            Property("separation", "float", "The longest H0 bar over the mean one, at one cloud size for all years"),
            Property("entropy", "float", "Persistence entropy at one cloud size for all years"),
            Property("persistence_entropy", "float", "Entropy of the lifetimes of all H0 to H2 features"),
            Property("normalized_entropy", "float", "The same over its maximum, from 0 to 1"),
            Property("topology_class", "integer", "Topological class from 1, numbered by mean year", is_code=True),
            *(
                Property(f"h{dimension}_{name}", kind, meaning.format(dimension))
                for dimension in range(3)
                for name, kind, meaning in _PER_DIMENSION
            ),
            result=True,
        ),
        *_owned(
            "classes",
            Property("class_probabilities", "floats", "Of each `topology_class`, by a network that saw this year"),
            Property("held_out_class", "integer", "The likeliest class, by a network that saw none of its block"),
            Property("max_attention", "float", "The largest attention weight between two states"),
            result=True,
        ),
        *_owned(
            "latent",
            *(
                Property(f"bloc{bloc}_cohesion", "float", f"Mean cosine between the embeddings of bloc {bloc}'s states")
                for bloc in range(1, BLOCS + 1)
            ),
            result=True,
        ),
        *_owned(
            "signed",
            Property("positive_ties", "integer", "Pairs that are allied and in no dispute"),
            Property("negative_ties", "integer", "Pairs in a dispute"),
            *(
                Property(f"triads_{signs}", "integer", f"Triads whose three ties are {words}")
                for signs, words in (("ppp", "+ + +"), ("ppn", "+ + −"), ("pnn", "+ − −"), ("nnn", "− − −"))
            ),
            Property("balance", "float", "The share of triads with no negative tie or two; missing without a triad"),
            Property("balance_null", "float", "Its mean when the signs are shuffled over the ties"),
            Property("balance_z", "float", "By how many of the shuffles' standard deviations `balance` exceeds that"),
            Property("balance_p", "float", "The share of shuffles that are at least as balanced"),
            Property("frustration", "integer", "The fewest ties that any split into two camps breaks"),
            result=True,
        ),
        *_owned(
            "subgraphs",
            Property("key_subgraph_score", "float", "The key subgraph's Shapley value: the dispute loss that it saves"),
            result=True,
        ),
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
        *_owned(
            "embeddings",
            Property("embedding", "floats", "Unit vector, in the vector index `country_embedding`", indexed=True),
            Property("cluster", "integer", "Its cluster of similar countries, from 1 for the largest"),
            result=True,
        ),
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
        Property("summary", "text", "The result in a sentence"),
        Property("descriptive", "flag", "Fitted on all years at once, so unfit to feed a forecast"),
        Property("incomplete", "flag", "A load has since deleted nodes that held part of its result"),
        Property("started_at", "text", "ISO 8601, UTC"),
        Property("finished_at", "text", "ISO 8601, UTC"),
    ),
)
SAR_MODEL = Node(
    name="SarModel",
    meaning="One of the nested Bayesian models. It passed its diagnostics.",
    owners=("sar",),
    key=("model",),
    result=True,
    own_properties=(
        Property("model", "text", "`bare`, `network`, `topology` or `latent`"),
        Property("outcome", "text", "The dyad column that it explains"),
        Property("rows", "integer", "Dyad-years fitted"),
        Property("rank", "integer", "1 for the highest ELPD; a model with hindsight is last"),
        Property("hindsight", "flag", "Its factors were trained on the outcomes"),
        Property("intervals", "text", "`robust` to dependence between rows, or the plain `posterior`"),
        Property("elpd", "float", "Expected log predictive density, by PSIS-LOO"),
        Property("se", "float", "Its standard error"),
        Property("elpd_difference", "float", "Less that of the model with rank 1"),
        Property("difference_se", "float", "The standard error of that"),
        Property("sampler", "text", "`fast` or `nuts`"),
        Property("r_hat", "float", "The highest of any parameter"),
        Property("ess_bulk", "float", "The lowest effective sample size of any parameter"),
        RUN_ID,
    ),
)
SAR_COEFFICIENT = replace(
    SAR_MODEL,
    name="SarCoefficient",
    meaning="A term's posterior. The effect of a covariate or factor is that of one standard deviation.",
    key=("model", "term"),
    own_properties=(
        SAR_MODEL.own_properties[0],
        Property("term", "text", "A covariate, a factor, or a parameter such as `rho`"),
        Property("mean", "float", "Posterior mean"),
        Property("sd", "float", "Posterior standard deviation, widened for dependence if the intervals are `robust`"),
        Property("hdi_low", "float", "The lower end of the 94% highest density interval"),
        Property("hdi_high", "float", "Its upper end"),
        Property("estimate", "float", "The same as `mean`"),
        Property("se", "float", "Its standard error, the same as `sd`"),
        Property("low", "float", "The lower end of the 95% interval"),
        Property("high", "float", "The upper end of the 95% interval"),
        Property("ess", "float", "Effective sample size of the draws"),
        Property("r_hat", "float", "How far the chains disagree; 1 if they do not"),
        RUN_ID,
    ),
)

OF = Relationship(name="OF", meaning="Its state.", owners=("states",), start=STATE_YEAR, end=STATE)
IN = Relationship(name="IN", meaning="Its year.", owners=("states",), start=STATE_YEAR, end=YEAR)
DYAD_SERIES = Relationship(
    name="DYAD_SERIES",
    meaning="A yearly series from one state to another. `trade` is exports, in millions of current US dollars.",
    owners=("trade", "user"),
    start=STATE,
    end=STATE,
    key=("name",),
    properties=(
        Property("name", "text", "`trade`, or a column that you added"),
        Property("years", "integers", "The years that have a value"),
        Property("values", "floats", "One for each of `years`"),
    ),
    inseparable=("years", "values"),
)


PREDICTED_DISPUTE = Relationship(
    name="PREDICTED_DISPUTE",
    meaning="One of the pairs likeliest to begin a dispute in the target year.",
    owners=("forecast",),
    start=STATE,
    end=STATE,
    symmetric=True,
    result=True,
    key=("year",),
    properties=(
        Property("year", "integer", "Target year"),
        Property("probability", "float", "That it happens in that year"),
        Property("rank", "integer", "1 for the likeliest pair"),
        Property("model", "text", "The model's name"),
        Property("data_through", "integer", "The last year that the model saw"),
        RUN_ID,
        Property("disputes_through", "integer", "The last year of dispute data that it saw"),
        Property("reasons", "texts", "The facts that raise the probability most, in plain words"),
    ),
)
AT_RISK = Relationship(
    name="AT_RISK",
    meaning="A state's risk in a target year. For one after the state list, see `exports/forecast/states.csv`.",
    owners=("forecast",),
    start=STATE,
    end=YEAR,
    result=True,
    properties=(
        Property("probability", "float", "That a dispute episode begins between it and any other state"),
        *(PREDICTED_DISPUTE[name] for name in ("model", "data_through", "disputes_through", "run_id")),
    ),
)
PREDICTED_ALLIANCE = replace(
    PREDICTED_DISPUTE,
    name="PREDICTED_ALLIANCE",
    meaning="One of the pairs without an alliance that are likeliest to have one, and no dispute, in the target year.",
    owners=("signed",),
    properties=PREDICTED_DISPUTE.properties[:-2],
)
PREDICTED_RUPTURE = replace(
    PREDICTED_ALLIANCE,
    name="PREDICTED_RUPTURE",
    meaning="One of the allied pairs likeliest to be in a dispute in the target year, or allied no longer.",
)
SIMILAR_TO = Relationship(
    name="SIMILAR_TO",
    meaning="The end is among the countries most like the start.",
    owners=("embeddings",),
    start=COUNTRY,
    end=COUNTRY,
    result=True,
    properties=(
        Property("score", "float", "Cosine of the two embeddings"),
        Property("rank", "integer", "1 for the nearest"),
        Property("alike", "texts", "Indicators in which the two are among the closest quarter of pairs, closest first"),
        RUN_ID,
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
        RUN_ID,
    ),
)
ATTENDS_TO = Relationship(
    name="ATTENDS_TO",
    meaning="One of the year's strongest attention edges: the start draws on the end. It describes the model only.",
    owners=("classes",),
    start=STATE_YEAR,
    end=STATE_YEAR,
    result=True,
    properties=(
        Property("weight", "float", "The share of the start's attention that goes to the end"),
        Property("even_weight", "float", "The share that it would be, were attention spread evenly"),
        Property("rank", "integer", "1 for the year's strongest"),
        RUN_ID,
    ),
)
KEY_TIE = Relationship(
    name="KEY_TIE",
    meaning="A tie within the year's key subgraph: the states that matter most to a network's predictions of disputes.",
    owners=("subgraphs",),
    start=STATE_YEAR,
    end=STATE_YEAR,
    symmetric=True,
    result=True,
    properties=(Property("weight", "float", "The mean of the two states' attention to each other"), RUN_ID),
)
ESTIMATES = Relationship(
    name="ESTIMATES",
    meaning="A model's term.",
    owners=("sar",),
    start=SAR_MODEL,
    end=SAR_COEFFICIENT,
    result=True,
    properties=(RUN_ID,),
)

_SHARED = (STATE, STATE_YEAR, YEAR, COUNTRY, SOURCE, RUN, OF, IN, DYAD_SERIES)
_RESULTS = (
    *(SAR_MODEL, SAR_COEFFICIENT, PREDICTED_DISPUTE, AT_RISK, PREDICTED_ALLIANCE, PREDICTED_RUPTURE),
    *(SIMILAR_TO, PREDICTED_LINK, ATTENDS_TO, KEY_TIE, ESTIMATES),
)


@cache
def by_name() -> Mapping[str, Element]:
    """Every label and relationship type by name. Nodes come before the relationships between them."""
    declared = [*assembly.with_declared(_SHARED).values(), *_RESULTS]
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


class _Name(str):
    """Until the last analysis has moved to the temporal network."""

    @property
    def name(self) -> str:
        return str(self)


ALLIED_WITH, NONAGGRESSION_WITH, IN_DISPUTE_WITH = map(_Name, ("ALLIED_WITH", "NONAGGRESSION_WITH", "IN_DISPUTE_WITH"))
AT_WAR_WITH, IN_ARMED_CONFLICT_WITH, CONTIGUOUS = map(_Name, ("AT_WAR_WITH", "IN_ARMED_CONFLICT_WITH", "CONTIGUOUS"))
MEMBER_OF, CODED_AS, BORDERS, MEASURED = map(_Name, ("MEMBER_OF", "CODED_AS", "BORDERS", "MEASURED"))
OBLIGATIONS = (
    Property("defense", "flag", "Military help is promised against an attack"),
    Property("offense", "flag", "Military help is promised without an attack (ATOP only)"),
    Property("neutrality", "flag", "Neutrality is promised"),
    Property("nonaggression", "flag", "Non-aggression is promised"),
    Property("consultation", "flag", "Consultation in a crisis is promised (COW's entente)"),
)
