"""Fariss, Anders, Markowitz and Barnum's estimates of GDP and population, by COW code, from the R package isard.

They are posterior means from a model of many sources and all years, so they know of later years, and each comes with
its standard deviation. They differ from the World Bank's even for the United States, and are never spliced with them.
GDP over population is not GDP per head here: the prices and the sources differ.
"""

from functools import partial

from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse_repeats, whole
from westphalia.ingest.source import TABULAR, Dataset, File, Files, Release, Source, Terms
from westphalia.references import article, dataset
from westphalia.states.variables import state_table, state_variable

PAGE = "https://github.com/svmiller/isard"
COMMIT = "46944ad97a5532cd8e3b33129463c8435a69846a"
MILLIONS = 1e6
ESTIMATES = (
    # The file's column, what it is multiplied by, and our name, meaning and unit
    ("mrgdppc", 1, "historical_gdp_per_capita", "GDP per head", "2011 international dollars"),
    ("pwtrgdp", MILLIONS, "historical_gdp", "GDP", "2017 international dollars"),
    ("pwtpop", MILLIONS, "historical_population", "Population", "people"),
)


def read(files: Files) -> Dataset:
    file = files["estimates"]
    measures: dict[str, tuple[str, float]] = {}
    for column, factor, name, _, _ in ESTIMATES:
        measures |= {column: (name, factor), f"sd_{column}": (f"{name}_sd", factor)}
    keys = {"ccode": CCODE, "year": whole(cow.FIRST_YEAR, file.year_limit)}
    rows = read_table(file, keys | dict.fromkeys(measures, Number(0, optional=True)))
    refuse_repeats(file.name, rows, "ccode", "year")
    estimated = rows.dropna(subset=list(measures), how="all")
    states = estimated[list(keys)].assign(
        **{name: estimated[column] * factor for column, (name, factor) in measures.items()}
    )
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    return Dataset([state_table(states, VARIABLES)], f"through {coverage.last}", coverage, len(rows))


_estimate = partial(
    state_variable, source="gdp", role="covariate", theme="wealth", hindsight=True, listed="by name", once_loaded=True
)
VARIABLES = [
    variable
    for _, _, name, meaning, unit in ESTIMATES
    for variable in (
        _estimate(name, "float", f"{meaning}, a model's estimate", unit),
        _estimate(f"{name}_sd", "float", f"The standard deviation of the estimate {name}", unit),
    )
]


SOURCE = Source(
    name="gdp",
    title="Estimates of historical GDP and population",
    terms=Terms("isard", f"Cite the article. The file is part of the R package isard, under GPL-2: {PAGE}"),
    references=[
        article(
            "fariss2022gdp",
            "Christopher J. Fariss and Therese Anders and Jonathan N. Markowitz and Miriam Barnum",
            2022,
            "New Estimates of Over 500 Years of Historic GDP and Population Data",
            "Journal of Conflict Resolution 66(3): 553–591",
        ),
        dataset("miller_isard", "Steven V. Miller", None, "isard: the data set cw_gdppop", PAGE),
    ],
    coverage="1816–2019",
    files={
        "estimates": File(
            "cw_gdppop.rda",
            "cw_gdppop",
            {"": Release(16_536)},
            f"https://raw.githubusercontent.com/svmiller/isard/{COMMIT}/data/cw_gdppop.rda",
            suffixes=(".rda", *TABULAR),
        )
    },
    read=read,
    variables=VARIABLES,
)
