"""World Development Indicators: one source per series, from its bulk download.

A row is a country when ISO 3166 or the crosswalk knows its code, which leaves out the aggregates without needing the
metadata file. The values describe today's territories, so a `StateYear` gets one only where the crosswalk says
`same_territory`. Each load replaces the whole series: two vintages are never merged.
"""

import math
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pycountry

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.ingest import maps
from westphalia.ingest.columns import Number, Text, parse, refuse, refuse_repeats
from westphalia.ingest.sheet import Sheet, normalised, read_sheet
from westphalia.ingest.source import Dataset, File, Files, RawFile, Release, Source, Terms
from westphalia.network.variable import Variable, combined
from westphalia.references import dataset
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.variables import (
    from_property,
    weak_link,
)
from westphalia.states.years import Years
from westphalia.words import some

LABELS = dict.fromkeys(["country_name", "country_code", "indicator_name", "indicator_code"], Text())
AGGREGATES = """
    AFE AFW ARB CEB CSS EAP EAR EAS ECA ECS EMU EUU FCS HIC HPC IBD IBT IDA IDB IDX INX LAC LCN LDC LIC LMC LMY LTE
    MEA MIC MNA NAC OED OSS PRE PSS PST SAS SSA SSF SST TEA TEC TLA TMN TSA TSS UMC WLD
"""
RANGES = {"years": (0, 120), "percent": (0, 100)}
"""By unit. They are wide on purpose: life expectancy has fallen to 11."""

INDICATOR = Node(
    name="Indicator",
    meaning="A World Bank series.",
    owners=("worldbank",),
    key=("code",),
    own_properties=(
        Property("code", "text", "World Bank code"),
        Property("name", "text", "The publisher's name for it in this vintage"),
        Property("unit", "text", "The last bracket of the name"),
        Property("vintage", "text", "The file's date of update, where it has one"),
        Property("column", "text", "Its name on `StateYear`"),
    ),
)
MEASURED = Relationship(
    name="MEASURED",
    meaning="One value of a series, for today's territory.",
    owners=("worldbank",),
    start=schema.COUNTRY,
    end=INDICATOR,
    key=("year",),
    properties=(schema.YEAR_NUMBER, Property("value", "float", "In the indicator's unit")),
)


def column_of(code: str) -> Property:
    """The series' name on `StateYear`: a word for the default ones, and otherwise the code in lower case."""
    plain = code.lower().replace(".", "_")
    return schema.DEFAULT_SERIES.get(code) or Property(plain, "float", f"World Bank series {code}")


def read(code: str, files: Files) -> Dataset:
    file, column = files["series"], column_of(code)
    sheet = read_sheet(file.path, LABELS)
    _refuse_retired(code, sheet)
    years = [name for name in sheet.cells if re.fullmatch(r"\d{4}", name)]
    low, high = RANGES.get(column.unit, (0, math.inf)) if code in schema.DEFAULT_SERIES else (-math.inf, math.inf)
    rows = parse(sheet, LABELS | dict.fromkeys(years, Number(low, high, optional=True)))
    rows = rows.assign(iso3=rows["country_code"].str.upper(), name=rows["country_name"])
    refuse(file.name, rows["indicator_code"].str.upper() != code, "indicator_code", f"it is not {code}")
    refuse_repeats(file.name, rows, "country_code")
    country_codes = {country.alpha_3 for country in pycountry.countries} | set(crosswalk.BEYOND_ISO)
    economies = rows[rows["iso3"].isin(country_codes)]
    # Aggregates come and go, so they are not counted.
    file.check_size(len(economies), ends_as_usual=economies["iso3"].tail(1).tolist() == ["ZWE"])
    values = economies.melt("iso3", years, "year").dropna().astype({"year": int})
    if values.empty:
        raise WestphaliaError(f"{file.name} has no value for any country.")
    name, vintage = rows["indicator_name"].iloc[0], _vintage(sheet)
    unit = next(reversed(re.findall(r"\(([^()]*)\)", name)), None)
    indicator = pd.DataFrame([{"code": code, "name": name, "unit": unit, "vintage": vintage, "column": column.name}])
    states = crosswalk.coded(values, on="iso3").query("same_territory").rename(columns={"value": column.name})
    described = replace(column, meaning=name, unit=unit or "")
    tables = (
        Table(INDICATOR, indicator, incidental=True),
        maps.countries(economies),
        Table(schema.STATE_YEAR, states[["ccode", "year", column.name]], incidental=True, extra=(described,)),
        Table(MEASURED, values.rename(columns={"iso3": "start_iso3"}).assign(end_code=code)),
    )
    strays = sorted(set(rows["iso3"]) - country_codes - set(AGGREGATES.split()))
    notes = [f"Left out, as neither countries nor known aggregates: {some(strays)}."] if strays else []
    coverage = Years(int(values["year"].min()), int(values["year"].max()))
    return Dataset(tables, vintage or "undated", coverage, len(rows), notes)


def _above(sheet: Sheet, label: str) -> str | None:
    """The value beside a label in the rows above the header."""
    return next((row[1] for row in sheet.preamble if len(row) > 1 and normalised(row[0]) == label), None)


def _refuse_retired(code: str, sheet: Sheet) -> None:
    if "archive" in (_above(sheet, "data_source") or "").lower() or "_DS57_" in sheet.name.upper():
        raise WestphaliaError(
            f"{code} is retired: {sheet.name} comes from the WDI Database Archives, whose values cannot be trusted. "
            "Put the code of its successor in the setting `indicators`."
        )


def _vintage(sheet: Sheet) -> str | None:
    """The date of update in ISO form, or as written where a spreadsheet has made day and month ambiguous."""
    written = _above(sheet, "last_updated_date") or None
    if not written or re.fullmatch(r"\d{4}-\d\d-\d\d", written):
        return written
    readings = {pd.to_datetime(written, format="mixed", dayfirst=first, errors="coerce") for first in (True, False)}
    return readings.pop().date().isoformat() if len(readings) == 1 and pd.NaT not in readings else written


def _recency(file: RawFile) -> str:
    vintage = _vintage(read_sheet(file.path, LABELS)) or ""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", vintage):
        raise WestphaliaError(f"There are several copies of this series, and {file.name} has no clear date. Keep one.")
    return vintage


def _stored(code: str) -> Variable:
    owned = replace(column_of(code), owner=f"worldbank:{code}")
    if code == schema.CURRENT_GDP:  # A user's export from DataBank gives a column the same name.
        return from_property(owned, role="covariate", theme="wealth", listed="by name", once_loaded=True)
    return from_property(owned, role="covariate", theme="wealth", listed="all")


_STORED = {code: _stored(code) for code in schema.DEFAULT_SERIES}
GDP = combined(
    "gdp", "GDP: that per head times the population", np.multiply, _STORED[schema.CURRENT_GDP], _STORED["SP.POP.TOTL"]
)
_COMPUTED = {
    "NY.GDP.PCAP.KD": [weak_link(_STORED["NY.GDP.PCAP.KD"], "The lower GDP per head")],
    schema.CURRENT_GDP: [GDP],
}


def source(code: str) -> Source:
    return Source(
        name=f"worldbank:{code}",
        title=f"World Development Indicators, {column_of(code).name}",
        terms=Terms("the World Bank", "CC BY 4.0. Credit the World Bank and the organisation behind each series."),
        references=[
            dataset(
                f"wdi:{code}",
                "{World Bank}",
                None,
                f"World Development Indicators, series {code}",
                f"https://data.worldbank.org/indicator/{code}",
            )
        ],
        coverage="1960 onward",
        files={
            "series": File(
                f"API_{code}_DS2_en_csv_v2.csv",
                rf"API_{re.escape(code)}_DS\d+_\w+",
                {"": Release(217)},
                f"https://api.worldbank.org/v2/en/indicator/{code}?downloadformat=csv",
                recency=_recency,
                rolling=True,
            )
        },
        read=partial(read, code),
        elements=[INDICATOR, MEASURED],
        # Any other series describes itself when it is loaded.
        variables=[_STORED[code], *_COMPUTED.get(code, ())] if code in _STORED else [],
        needs=(),
    )
