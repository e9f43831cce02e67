"""Reading users' tables without a database, against a short state list."""

import io

import pandas as pd
import xlsxwriter

from westphalia.states.names import name_in
from westphalia.states.state_index import StateIndex

_STATES = """
    2 USA 1816-2024 United States of America; 20 CAN 1920-2024 Canada; 40 CUB 1909-2024 Cuba;
    115 SUR 1975-2024 Suriname; 130 ECU 1854-2024 Ecuador; 135 PER 1839-2024 Peru; 140 BRA 1822-2024 Brazil;
    145 BOL 1848-2024 Bolivia; 155 CHL 1839-2024 Chile; 160 ARG 1841-2024 Argentina; 220 FRN 1816-2024 France;
    230 SPN 1816-2024 Spain; 232 AND 1993-2024 Andorra; 245 BAV 1816-1871 Bavaria; 255 GMY 1816-1945 Germany;
    255 GMY 1990-2024 Germany; 260 GFR 1955-1990 German Federal Republic;
    265 GDR 1954-1990 German Democratic Republic; 271 WRT 1816-1871 Wuerttemburg; 290 POL 1919-2024 Poland;
    315 CZE 1945-1992 Czechoslovakia; 316 CZR 1993-2024 Czech Republic; 325 ITA 1816-2024 Italy;
    327 PAP 1816-1860 Papal States; 341 MNG 2006-2024 Montenegro; 343 MAC 1993-2024 Macedonia;
    345 SRB 1878-2024 Serbia; 347 KOS 2008-2024 Kosovo; 350 GRC 1828-2024 Greece; 365 RUS 1816-2024 Russia;
    367 LAT 1991-2024 Latvia; 385 NOR 1905-2024 Norway; 432 MLI 1960-2024 Mali; 452 GHA 1957-2024 Ghana;
    483 CHA 1960-2024 Chad; 510 TAZ 1961-2024 Tanzania; 530 ETH 1941-2024 Ethiopia; 540 ANG 1975-2024 Angola;
    565 NAM 1990-2024 Namibia; 625 SUD 1956-2024 Sudan; 626 SSD 2011-2024 South Sudan; 651 EGY 1937-2024 Egypt;
    678 YAR 1926-1990 Yemen Arab Republic; 679 YEM 1990-2024 Yemen; 680 YPR 1967-1990 Yemen People's Republic;
    703 KYR 1991-2024 Kyrgyzstan; 710 CHN 1860-2024 China; 713 TAW 1949-2024 Taiwan;
    731 PRK 1948-2024 North Korea; 732 ROK 1949-2024 South Korea; 740 JPN 1952-2024 Japan;
    750 IND 1947-2024 India; 770 PAK 1947-2024 Pakistan; 775 MYA 1948-2024 Myanmar; 816 DRV 1954-2024 Vietnam;
    817 RVN 1954-1975 Republic of Vietnam; 950 FIJ 1970-2024 Fiji; 987 FSM 1991-2024 Federated States of Micronesia
"""


def index_of(spells):
    """From each spell's code, abbreviation, first and last year, and name."""
    years = [(ccode, year, name) for ccode, _, first, last, name in spells for year in range(first, last + 1)]
    of_their_time = [(ccode, year, name_in(year, ccode, name)) for ccode, year, name in years]
    return StateIndex([*years, *of_their_time], {abbr: ccode for ccode, abbr, *_ in spells})


INDEX = index_of(
    [
        (int(ccode), abbr, *map(int, years.split("-")), name)
        for ccode, abbr, years, name in (state.strip().split(maxsplit=3) for state in _STATES.split(";"))
    ]
)


def workbook(sheets, hidden=(), corner=(0, 0)):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"default_date_format": "yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
            if name in hidden:
                sheet.hide()
            else:
                sheet.activate()
    return packed.getvalue()


def cells(table, name="mine"):
    """One variable's values, by (ccode, year) or by (ccode1, ccode2, year)."""
    rows = table.dataset.tables[0].to_arrow().to_pylist()
    if table.unit == "state-year":
        return {(row["ccode"], row["year"]): row[name] for row in rows if pd.notna(row[name])}
    return {
        (row["start_ccode"], row["end_ccode"], year): value
        for row in rows
        if row["name"] == name
        for year, value in zip(row["years"], row["values"], strict=True)
    }


def kinds(table):
    return {column.name: column.kind for column in table.dataset.tables[0].added}


def said(table):
    return "\n".join([*table.reading, *table.remarks])
