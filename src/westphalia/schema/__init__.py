"""The graph, declared once. Constraints, writes, reads and the schema page all follow from this file."""

from collections.abc import Sequence
from dataclasses import replace

from westphalia.schema.elements import Element, Kind, Node, Property, Relationship, Row, first_wins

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
OBLIGATIONS = (
    Property("defense", "flag", "Military help is promised against an attack"),
    Property("offense", "flag", "Military help is promised without an attack (ATOP only)"),
    Property("neutrality", "flag", "Neutrality is promised"),
    Property("nonaggression", "flag", "Non-aggression is promised"),
    Property("consultation", "flag", "Consultation in a crisis is promised (COW's entente)"),
)
CCODE = Property("ccode", "integer", "Correlates of War state code")
YEAR_NUMBER = Property("year", "integer", "Calendar year")
RUN_ID = Property("run_id", "text", "The `Run` that wrote it")
HOSTILITY = Property("hostility", "integer", "Highest level: 1 none, 2 threat, 3 display, 4 force, 5 war")
FATALITY = Property("fatality", "integer", "Deaths, from 0 (none) to 6 (1,000 or more); missing if unknown")
PACT = (
    Property("source", "text", "`atop` or `cow`"),
    Property("alliance", "integer", "The `Alliance`'s id"),
    *DATED_SPELL,
)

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
    properties=(
        CCODE,
        Property("name", "text", "COW's latest label for it; `StateYear.name` has the name of each year"),
        Property("abbr", "text", "COW abbreviation, which is not an ISO code"),
        Property("iso3", "text", "ISO code; missing for a state that no longer exists"),
        Property("region", "text", "World region, from the ranges of COW codes"),
        Property(
            "location",
            "point",
            "A point inside today's territory, or a former state's last capital",
            owner="land_borders",
        ),
    ),
)
STATE_YEAR = Node(
    name="StateYear",
    meaning="A state in a year in which it was a member on at least one day.",
    owners=("states",),
    key=("ccode", "year"),
    properties=(
        CCODE,
        YEAR_NUMBER,
        Property("name", "text", "What the state was called at the end of that year"),
        Property("cow_name", "text", "COW's label for it in that year"),
        Property("iso3", "text", "The ISO code that stands for the state in that year"),
        Property("start_date", "date", "First day of membership within the year"),
        Property("end_date", "date", "Last day of membership within the year"),
        Property("major", "flag", "A major power on at least one day of the year"),
        *_owned(
            "capabilities",
            Property("cinc", "float", "Composite index of national capability", "share of the world"),
            Property("milex", "float", "Military spending", "thousand pounds to 1913, then thousand dollars"),
            Property("milper", "float", "Military personnel", "thousands"),
            Property("irst", "float", "Iron and steel production", "thousand tons"),
            Property("pec", "float", "Primary energy consumption", "thousand coal-ton equivalents"),
            Property("tpop", "float", "Population, by Correlates of War", "thousands"),
            Property(
                "upop",
                "float",
                "Urban population: in cities above 100,000 to 2001, in agglomerations above 300,000 from 2002",
                "thousands",
            ),
        ),
        Property(
            "igos_unknown",
            "integer",
            "IGOs in which its status is unknown; missing where the IGO file has no row for the state-year",
            "organisations",
            owner="igos",
        ),
        Property("democracy", "float", "V-Dem's electoral democracy index", "0 to 1", owner="democracy"),
        Property("polity", "integer", "Polity5's revised combined score, polity2", "−10 to 10", owner="polity"),
        *_owned(
            "ideal_points",
            Property("ideal_point", "float", "Position in UN General Assembly votes", "relative scale"),
            Property("un_votes", "integer", "Votes on which the ideal point rests", "votes"),
        ),
        *_owned(
            "territories",
            Property("capital", "text", "The capital at the end of the year"),
            Property("capital_location", "point", "Where the capital is", "degrees"),
        ),
        *(replace(column, owner=f"worldbank:{code}") for code, column in INDICATOR_COLUMNS.items()),
        *_owned(
            "latent",
            Property("embedding", "floats", "Its vector, in the vector index `stateyear_embedding`", indexed=True),
            Property("latent", "floats", "The first two principal components of `embedding`"),
            Property("bloc", "integer", "Its bloc, from 1 to 4; a number means the same in every year"),
            Property("bloc_imputed", "flag", "It has no ideal point near that year, so those of its ties stand in"),
            Property("bloc_probabilities", "floats", "How likely it is to belong to each of the four blocs"),
            result=True,
        ),
        *_owned(
            "signed",
            Property(
                "camp", "integer", "1 for the larger of the year's two opposing camps, or 2; missing without a side"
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
    properties=(
        YEAR_NUMBER,
        Property("states", "integer", "Number of states"),
        *_owned(
            "topology",
            Property("persistence_entropy", "float", "Entropy of the lifetimes of all H0 to H2 features"),
            Property("normalized_entropy", "float", "The same over its maximum, from 0 to 1"),
            Property("topology_class", "integer", "Topological class from 1, numbered by mean year"),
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
DISPUTE = Node(
    name="Dispute",
    meaning="A militarized interstate dispute.",
    owners=("disputes",),
    key=("id",),
    properties=(
        Property("id", "integer", "MID number"),
        *DATED_SPELL,
        HOSTILITY,
        Property("hostility_label", "text", "`hostility` in words"),
        FATALITY,
        Property("fatality_label", "text", "`fatality` in words"),
        Property("outcome", "integer", "Outcome code from 1 to 9; missing if unknown"),
        Property("outcome_label", "text", "`outcome` in words"),
        Property("reciprocated", "flag", "Side B answered with a militarized action"),
        *_owned(
            "dispute_locations",
            Property("location", "point", "Where it began"),
            Property("location_name", "text", "That place in words"),
            Property("location_precision", "integer", "MIDLOC's code, from 1 (exact) to 8"),
        ),
    ),
)
ALLIANCE = Node(
    name="Alliance",
    meaning="A treaty. It has every obligation that any member ever had under it.",
    owners=("alliances",),
    key=("source", "id"),
    properties=(PACT[0], Property("id", "integer", "The source's number"), *DATED_SPELL, *OBLIGATIONS),
)
ORGANIZATION = Node(
    name="Organization",
    meaning="An intergovernmental organisation (IGO).",
    owners=("igos",),
    key=("code",),
    properties=(
        Property("code", "text", "COW's abbreviation, in capitals"),
        Property("name", "text", "Full name; the code, unless the organisation-year file was loaded"),
    ),
)
TERRITORY = Node(
    name="Territory",
    meaning="The land that a state or dependency held over a period, de facto.",
    owners=("territories",),
    key=("id",),
    properties=(
        Property("id", "text", "The unit's code and the first day"),
        Property("name", "text", "The unit's name"),
        Property("area", "float", "Area", "km²"),
        Property("outline", "text", "WKT in longitude and latitude, simplified to 0.05 degrees"),
    ),
)
COUNTRY = Node(
    name="Country",
    meaning="A present-day economy or territory, as the maps and the World Bank know it.",
    owners=("land_borders", "worldbank", "states", "sea_borders"),
    key=("iso3",),
    combine=first_wins,
    properties=(
        Property("iso3", "text", "ISO code; XKX for Kosovo and CHI for the Channel Islands"),
        Property("name", "text", "Name, from the first of the owners that has one"),
        *_owned(
            "land_borders",
            Property("location", "point", "A point inside it"),
            Property("outline", "text", "WKT in longitude and latitude, simplified to 0.2 degrees"),
        ),
        *_owned(
            "embeddings",
            Property("embedding", "floats", "Unit vector, in the vector index `country_embedding`", indexed=True),
            Property("cluster", "integer", "Its cluster of similar countries, from 1 for the largest"),
            result=True,
        ),
    ),
)
INDICATOR = Node(
    name="Indicator",
    meaning="A World Bank series.",
    owners=("worldbank",),
    key=("code",),
    properties=(
        Property("code", "text", "World Bank code"),
        Property("name", "text", "The publisher's name for it in this vintage"),
        Property("unit", "text", "The last bracket of the name"),
        Property("vintage", "text", "The file's date of update, where it has one"),
        Property("column", "text", "Its name on `StateYear`"),
    ),
)
SOURCE = Node(
    name="Source",
    meaning="A loaded data set.",
    owners=("westphalia",),
    key=("name",),
    properties=(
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
    properties=(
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
    properties=(
        Property("model", "text", "`bare`, `network`, `topology` or `latent`"),
        Property("outcome", "text", "The dyad column that it explains"),
        Property("rows", "integer", "Dyad-years fitted"),
        Property("rank", "integer", "1 for the highest ELPD"),
        Property("elpd", "float", "Expected log predictive density, by PSIS-LOO"),
        Property("se", "float", "Its standard error"),
        Property("elpd_difference", "float", "Less the best model's"),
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
    properties=(
        SAR_MODEL["model"],
        Property("term", "text", "A covariate, a factor, or a parameter such as `rho`"),
        Property("mean", "float", "Posterior mean"),
        Property("sd", "float", "Posterior standard deviation"),
        Property("hdi_low", "float", "The lower end of the 94% highest density interval"),
        Property("hdi_high", "float", "Its upper end"),
        RUN_ID,
    ),
)

OF = Relationship(name="OF", meaning="Its state.", owners=("states",), start=STATE_YEAR, end=STATE)
IN = Relationship(name="IN", meaning="Its year.", owners=("states",), start=STATE_YEAR, end=YEAR)
CODED_AS = Relationship(
    name="CODED_AS",
    meaning="The dated crosswalk. In any year an ISO code stands for one state at most.",
    owners=("states",),
    start=STATE,
    end=COUNTRY,
    key=("from_year",),
    properties=(
        *SPELL,
        Property("same_territory", "flag", "The country's series, from 1960 on, describe the state's territory"),
    ),
)
PARTY_TO = Relationship(
    name="PARTY_TO",
    meaning="A state's part in a dispute. Pairs of opponents are in `IN_DISPUTE_WITH`, not here.",
    owners=("disputes",),
    start=STATE,
    end=DISPUTE,
    key=("from_year",),
    properties=(
        *DATED_SPELL,
        Property("side", "text", "`A`, which acted first, or `B`"),
        Property("originator", "flag", "It took part on the first day"),
        HOSTILITY,
        FATALITY,
    ),
)
IN_DISPUTE_WITH = Relationship(
    name="IN_DISPUTE_WITH",
    meaning="One episode of a dispute between two states.",
    owners=("dyadic_disputes",),
    start=STATE,
    end=STATE,
    symmetric=True,
    key=("dispute", "from_year"),
    inseparable=("from_year", "hostility_by_year"),
    properties=(
        Property("dispute", "integer", "MID number; a few have no `Dispute` node"),
        *DATED_SPELL,
        HOSTILITY,
        Property("hostility_by_year", "integers", "Each year's own level, from `from_year` for as long as it is coded"),
        replace(FATALITY, meaning=f"{FATALITY.meaning}, and the least that is known if partly so"),
        Property("initiator", "integer", "The state that began the episode; missing if both or neither did"),
        Property("mutual", "flag", "The source codes both states as initiators"),
        Property("originators", "flag", "Both took part on the dispute's first day"),
    ),
)
AT_WAR_WITH = Relationship(
    name="AT_WAR_WITH",
    meaning="Two states on opposite sides of a COW inter-state war, from when they faced each other until one left it.",
    owners=("wars",),
    start=STATE,
    end=STATE,
    symmetric=True,
    key=("war", "from_year"),
    properties=(Property("war", "integer", "COW war number"), Property("name", "text", "The war's name"), *DATED_SPELL),
)
IN_ARMED_CONFLICT_WITH = replace(
    AT_WAR_WITH,
    name="IN_ARMED_CONFLICT_WITH",
    meaning="Consecutive years in which two states had troops on opposite sides of a UCDP/PRIO conflict.",
    owners=("armed_conflicts",),
    key=("conflict", "from_year"),
    properties=(
        Property("conflict", "integer", "UCDP conflict id"),
        *SPELL,
        Property("interstate", "flag", "The conflict is between states; otherwise one of the two backs rebels"),
        Property("supporters", "integers", "Those of the two that only support a primary party"),
        Property("intensity", "integer", "The conflict's, in each of these years: 1 from 25 deaths, 2 from 1,000"),
    ),
)
SIGNED = Relationship(
    name="SIGNED",
    meaning="A state's membership of a treaty, with its own obligations.",
    owners=("alliances",),
    start=STATE,
    end=ALLIANCE,
    key=("from_year",),
    properties=(*DATED_SPELL, *OBLIGATIONS),
)
ALLIED_WITH = Relationship(
    name="ALLIED_WITH",
    meaning="Two members of a treaty, of whom one owes the other more than non-aggression. An obligation is either's.",
    owners=("alliances",),
    start=STATE,
    end=STATE,
    symmetric=True,
    key=("source", "alliance", "from_year"),
    properties=(*PACT, *OBLIGATIONS, Property("defenders", "integers", "The states that owe defence")),
)
NONAGGRESSION_WITH = replace(
    ALLIED_WITH,
    name="NONAGGRESSION_WITH",
    meaning="Two members of a pact that promises non-aggression and nothing else.",
    properties=PACT,
)
MEMBER_OF = Relationship(
    name="MEMBER_OF",
    meaning="Consecutive years of one status in an IGO. Years before 1965 are partly imputed by the publisher.",
    owners=("igos",),
    start=STATE,
    end=ORGANIZATION,
    key=("from_year",),
    properties=(
        *SPELL,
        Property("censored", "flag", "The next year's status is unknown, so this is no known exit"),
        Property("status", "text", "`full`, `associate` or `observer`"),
    ),
)
CONTIGUOUS = Relationship(
    name="CONTIGUOUS",
    meaning="Historical direct contiguity. The source gives months, not days.",
    owners=("contiguity",),
    start=STATE,
    end=STATE,
    symmetric=True,
    key=("from_year",),
    properties=(
        *DATED_SPELL,
        Property("type", "integer", "1 land or river; 2 to 5 up to 12, 24, 150 and 400 miles of water"),
    ),
)
HELD = Relationship(
    name="HELD",
    meaning="The days on which a state, or the dependency that it once was, had these borders.",
    owners=("territories",),
    start=STATE,
    end=TERRITORY,
    properties=DATED_SPELL,
)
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


def _land_and_sea(rows: Sequence[Row]) -> Row:
    return rows[0] if len(rows) == 1 else {"kind": "both"}


BORDERS = Relationship(
    name="BORDERS",
    meaning="A present-day border, de facto: Natural Earth draws Crimea in Russia. It says nothing about past years.",
    owners=("land_borders", "sea_borders"),
    start=COUNTRY,
    end=COUNTRY,
    symmetric=True,
    properties=(Property("kind", "text", "`land`, `sea` or `both`"),),
    combine=_land_and_sea,
)
MEASURED = Relationship(
    name="MEASURED",
    meaning="One value of a series, for today's territory.",
    owners=("worldbank",),
    start=COUNTRY,
    end=INDICATOR,
    key=("year",),
    properties=(YEAR_NUMBER, Property("value", "float", "In the indicator's unit")),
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

NODES = (
    STATE,
    STATE_YEAR,
    YEAR,
    DISPUTE,
    ALLIANCE,
    ORGANIZATION,
    TERRITORY,
    COUNTRY,
    INDICATOR,
    SOURCE,
    RUN,
    SAR_MODEL,
    SAR_COEFFICIENT,
)
RELATIONSHIPS = (
    OF,
    IN,
    CODED_AS,
    PARTY_TO,
    IN_DISPUTE_WITH,
    AT_WAR_WITH,
    IN_ARMED_CONFLICT_WITH,
    SIGNED,
    ALLIED_WITH,
    NONAGGRESSION_WITH,
    MEMBER_OF,
    CONTIGUOUS,
    HELD,
    DYAD_SERIES,
    BORDERS,
    MEASURED,
    PREDICTED_DISPUTE,
    AT_RISK,
    PREDICTED_ALLIANCE,
    PREDICTED_RUPTURE,
    SIMILAR_TO,
    PREDICTED_LINK,
    ATTENDS_TO,
    KEY_TIE,
    ESTIMATES,
)
ELEMENTS: dict[str, Element] = {element.name: element for element in (*NODES, *RELATIONSHIPS)}
