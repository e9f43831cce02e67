"""Which ISO code stands for which Correlates of War state, and when.

World Bank series describe today's territories back to 1960. `same_territory` is false where the state of that
time was clearly another piece of land; a year is false if that was so beyond its first quarter.
"""

from dataclasses import dataclass

import pandas as pd

ALWAYS, NOW = 0, 9999


@dataclass(frozen=True)
class Coding:
    ccode: int
    iso3: str
    from_year: int = ALWAYS
    to_year: int = NOW
    same_territory: bool = True


def _redrawn(earlier: int, later: int, iso3: str, year: int) -> tuple[Coding, Coding]:
    """`later` has had today's territory since `year`; before that, `earlier` held the code with another."""
    return Coding(earlier, iso3, to_year=year - 1, same_territory=False), Coding(later, iso3, from_year=year)


_UNCHANGED = """
    2:USA 20:CAN 31:BHS 40:CUB 41:HTI 42:DOM 51:JAM 52:TTO 53:BRB 54:DMA 55:GRD 56:LCA 57:VCT 58:ATG
    60:KNA 70:MEX 80:BLZ 90:GTM 91:HND 92:SLV 93:NIC 94:CRI 95:PAN 100:COL 101:VEN 110:GUY 115:SUR
    130:ECU 135:PER 140:BRA 145:BOL 150:PRY 155:CHL 160:ARG 165:URY 200:GBR 205:IRL 210:NLD 211:BEL
    212:LUX 220:FRA 221:MCO 223:LIE 225:CHE 230:ESP 232:AND 235:PRT 290:POL 305:AUT 310:HUN 317:SVK
    325:ITA 331:SMR 338:MLT 339:ALB 341:MNE 343:MKD 344:HRV 346:BIH 347:XKX 349:SVN 350:GRC 352:CYP
    355:BGR 359:MDA 360:ROU 366:EST 367:LVA 368:LTU 369:UKR 370:BLR 371:ARM 372:GEO 373:AZE 375:FIN
    380:SWE 385:NOR 390:DNK 395:ISL 402:CPV 403:STP 404:GNB 411:GNQ 420:GMB 432:MLI 433:SEN 434:BEN
    435:MRT 436:NER 437:CIV 438:GIN 439:BFA 450:LBR 451:SLE 452:GHA 461:TGO 475:NGA 481:GAB 482:CAF
    483:TCD 484:COG 490:COD 500:UGA 501:KEN 516:BDI 517:RWA 520:SOM 522:DJI 531:ERI 540:AGO 541:MOZ
    551:ZMB 552:ZWE 553:MWI 560:ZAF 565:NAM 570:LSO 571:BWA 572:SWZ 580:MDG 581:COM 590:MUS 591:SYC
    600:MAR 615:DZA 616:TUN 620:LBY 626:SSD 630:IRN 640:TUR 645:IRQ 652:SYR 660:LBN 666:ISR 670:SAU
    690:KWT 692:BHR 694:QAT 696:ARE 698:OMN 700:AFG 701:TKM 702:TJK 703:KGZ 704:UZB 705:KAZ 710:CHN
    712:MNG 713:TWN 731:PRK 732:KOR 740:JPN 750:IND 760:BTN 771:BGD 775:MMR 780:LKA 781:MDV 790:NPL
    800:THA 811:KHM 812:LAO 830:SGP 835:BRN 840:PHL 850:IDN 860:TLS 900:AUS 910:PNG 920:NZL 935:VUT
    940:SLB 946:KIR 947:TUV 950:FJI 955:TON 970:NRU 983:MHL 986:PLW 987:FSM 990:WSM
"""

CODINGS = (
    *(Coding(int(pair[:-4]), pair[-3:]) for pair in _UNCHANGED.split()),
    Coding(255, "DEU", to_year=1945, same_territory=False),
    Coding(260, "DEU", 1955, 1989, same_territory=False),  # West Germany
    Coding(255, "DEU", from_year=1990),
    *_redrawn(315, 316, "CZE", 1993),  # Czechoslovakia
    *_redrawn(345, 345, "SRB", 2008),  # Yugoslavia, then Serbia with Kosovo
    *_redrawn(365, 365, "RUS", 1992),  # the Soviet Union
    *_redrawn(471, 471, "CMR", 1962),  # without the Southern Cameroons
    *_redrawn(510, 510, "TZA", 1965),  # Tanganyika
    *_redrawn(530, 530, "ETH", 1994),  # with Eritrea
    *_redrawn(625, 625, "SDN", 2012),  # with South Sudan
    *_redrawn(651, 651, "EGY", 1962),  # the union with Syria
    *_redrawn(663, 663, "JOR", 1968),  # with the West Bank
    *_redrawn(678, 679, "YEM", 1990),  # North Yemen
    *_redrawn(770, 770, "PAK", 1972),  # with Bangladesh
    *_redrawn(816, 816, "VNM", 1976),  # North Vietnam
    *_redrawn(820, 820, "MYS", 1966),  # Malaya, then with Singapore
)
CURRENT = {coding.ccode: coding.iso3 for coding in CODINGS if coding.to_year == NOW}
"""Today's states and their ISO codes."""

OTHER_TERRITORY_UNTIL = {coding.ccode: coding.to_year for coding in CODINGS if not coding.same_territory}
"""The last year in which a state was another piece of land than the country that has its ISO code today."""
FORMER_NAME_UNTIL = (
    {coding.ccode: ALWAYS for coding in CODINGS if coding.from_year != ALWAYS}
    | OTHER_TERRITORY_UNTIL
    | {255: 1870, 325: 1860, 345: 2005}
)
"""Until when Prussia, Sardinia, Yugoslavia and the like are the state, in a table that also has today's country."""
FORMER_NAME_SINCE = {345: 1918}
KIN = (
    {240, 245, 255, 260, 265, 267, 269, 271, 273, 275, 280},  # Germany
    {300, 305},  # Austria
    {315, 316},  # Czechia
    {325, 327, 329, 332, 335, 337},  # Italy
    {510, 511},  # Tanzania
    {678, 679, 680},  # Yemen
    {730, 732},  # Korea
    {816, 817},  # Vietnam
)
"""The states that publishers file under one of today's countries."""

FORMER_CAPITALS = {
    240: (9.7, 52.4),  # Hanover
    245: (11.6, 48.1),  # Munich
    260: (7.1, 50.7),  # Bonn
    265: (13.4, 52.5),  # East Berlin
    267: (8.4, 49.0),  # Karlsruhe
    269: (13.7, 51.1),  # Dresden
    271: (9.2, 48.8),  # Stuttgart
    273: (9.5, 51.3),  # Kassel
    275: (8.7, 49.9),  # Darmstadt
    280: (11.4, 53.6),  # Schwerin
    300: (16.4, 48.2),  # Vienna
    315: (14.4, 50.1),  # Prague
    327: (12.5, 41.9),  # Rome
    329: (14.3, 40.8),  # Naples
    332: (10.9, 44.6),  # Modena
    335: (10.3, 44.8),  # Parma
    337: (11.3, 43.8),  # Florence
    511: (39.2, -6.2),  # Zanzibar
    678: (44.2, 15.4),  # Sanaa
    680: (45.0, 12.8),  # Aden
    730: (127.0, 37.6),  # Seoul
    817: (106.7, 10.8),  # Saigon
}
"""The states that are no more, and the longitude and latitude of their last capitals."""

WITHOUT_ISO = frozenset(FORMER_CAPITALS) - {coding.ccode for coding in CODINGS}
"""States that no present-day code continues, from Hanover to South Vietnam."""

BEYOND_ISO = {"XKX": "Kosovo", "CHI": "Channel Islands"}
"""Economies that the World Bank codes and ISO 3166 does not."""


UNIFIED = {260: 255, 678: 679}
"""West Germany and North Yemen, and the states that they became."""
BEFORE_UNIFICATION = {later: earlier for earlier, later in UNIFIED.items()}
UNIFICATION_YEAR = 1990
UNIFICATION_DAYS = {260: pd.Timestamp(UNIFICATION_YEAR, 10, 3), 678: pd.Timestamp(UNIFICATION_YEAR, 5, 22)}
"""By the earlier state, the first day of the one that it became."""
_GLEDITSCH_WARD = {340: 345, 970: 946, 971: 970, 972: 955, 973: 947}
"""Their codes for Serbia, Kiribati, Nauru, Tonga and Tuvalu, and COW's."""


def from_gleditsch_ward(code: int, year: int) -> int | None:
    """The two lists share most codes. Gleditsch and Ward let West Germany and North Yemen carry on from 1990."""
    if code in {679, 946, 947, 955} or (code == 255 and year > 1945):
        return None
    return UNIFIED[code] if code in UNIFIED and year >= UNIFICATION_YEAR else _GLEDITSCH_WARD.get(code, code)


def to_gleditsch_ward(ccode: int, year: int) -> int:
    """In 1990 a state and the one that it became share a code. Serbia has its own from 2006."""
    if ccode == 345 and year < 2006:
        return ccode
    if ccode in BEFORE_UNIFICATION and year >= UNIFICATION_YEAR:
        return BEFORE_UNIFICATION[ccode]
    return next((code for code, same in _GLEDITSCH_WARD.items() if same == ccode), ccode)


def coded(rows: pd.DataFrame, on: str) -> pd.DataFrame:
    """The rows that have a coding in their `year`, joined to it by `ccode` or by `iso3`."""
    joined = rows.merge(pd.DataFrame(CODINGS), on=on)
    return joined[joined["year"].between(joined["from_year"], joined["to_year"])]
