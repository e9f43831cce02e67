"""Names and abbreviations of states beyond those in the state list and in ISO 3166.

An ISO code is resolved by year through the crosswalk, and a number is a COW code. Word order, accents, case and
punctuation do not matter, so "Korea, Rep." needs no entry beside "Republic of Korea".
"""

from westphalia.states.names import NAMES_SINCE

_NAMES: dict[str | int, str] = {
    "ARE": "UAE",
    "BIH": "Bosnia",
    "BLR": "Byelorussia; Belorussia",
    "CHE": "Swiss",
    "CHN": "China, mainland; China, P.R.: Mainland",
    "COD": "Congo; DR Congo; DRC; Congo Kinshasa; D.R. of the Congo",
    "COG": "Congo Brazzaville",
    "GBR": "UK; Great Britain; Britain",
    "HKG": "Hong Kong SAR, China",
    "KGZ": "Kirgizia; Kirghizia",
    "KOR": "Korea",
    "KAZ": "Kazakstan",
    "LBY": "Libyan Arab Jamahiriya",
    "LUX": "Luxemburg",
    "ETH": "Ethiopia PDR",
    "XKX": "Republic of Kosovo",
    "LAO": "Lao PDR",
    "MAC": "Macao SAR, China; Macau",
    "MDG": "Malagasy",
    "MKD": "FYR Macedonia; TFYR Macedonia; Former Yugoslav Republic of Macedonia",
    "MMR": "Myanmar (Burma); Republic of the Union of Myanmar",
    "NLD": "Holland",
    "PRK": "Korea; DPRK; DPR Korea; People's Republic of Korea",
    "ROU": "Rumania",
    "SDN": "Sudan-North",
    "SOM": "Somalia, Fed. Rep.",
    "SRB": "Serbia and Kosovo: S/RES/1244 (1999)",
    "SUR": "Surinam",
    "TWN": "Republic of China; Chinese Taipei; Taiwan, China",
    "USA": "USA; US",
    "VEN": "Venezuela, RB",
    "FSM": "Micronesia; Micronesia, Fed. Sts.; Micronesia, Fed. States",
    "RUS": "Russia",
    255: "German Empire",
    260: "West Germany; FRG",
    265: "East Germany; GDR",
    271: "Württemberg; Würtemberg; Wuerttemberg",
    273: "Hesse-Kassel",
    275: "Hesse-Darmstadt",
    325: "Piedmont-Sardinia",
    345: "Socialist Federal Republic of Yugoslavia; Yugoslav SFR; Yugoslavia, SFR; Federal Republic of Yugoslavia",
    365: "USSR; Union of Soviet Socialist Republics; Russian Empire",
    678: "North Yemen",
    680: "South Yemen; Democratic Yemen; Yemen PDR; People's Democratic Republic of Yemen",
    816: "Democratic Republic of Vietnam",
    817: "South Vietnam",
}
NAMES = [(name, state) for state, names in _NAMES.items() for name in names.split("; ")]
NAMES += [(name, ccode) for ccode, names in NAMES_SINCE.items() for name in names.values()]
EARLIER = {"Republic of China": (710, 1948)}
"""Names that stood for another state up to and including a year."""
ABBREVIATIONS = {"YUG": 345, "USR": 365, "RUM": 360, "ZAI": 490, "VTM": 816}
"""Those of earlier COW files."""
USUAL = {484, 732}
"""What a bare "Congo" or "Korea" means in a file that also names Congo-Kinshasa or North Korea."""
WITHDRAWN: dict[str, str | int] = {
    "CSK CS 200": 315,
    "DDR DD 278": 265,
    "SCG CS 891": 345,
    "SUN SU 810": 365,
    "VDR VD": 816,
    "YMD YD 720": 680,
    "YUG YU 890": 345,
    "280": 260,
    "886": 678,
    "230": 530,  # with Eritrea
    "736": 625,  # with South Sudan
    "590": "PAN",  # without the Canal Zone
    "BUR BU": "MMR",
    "DHY DY": "BEN",
    "HVO HV": "BFA",
    "RHO RH": "ZWE",
    "ROM": "ROU",
    "TMP TP": "TLS",
    "ZAR ZR": "COD",
}
"""ISO's and the UN's codes of three letters, two letters and digits that are no longer in use."""
PUBLISHERS: dict[str, str | int] = {
    "ADO": "AND",  # the World Bank
    "KSV XK": "XKX",  # the World Bank, and the European Union
    "UVK": "XKX",  # the IMF
    "EL": "GRC",  # Eurostat
    "UK": "GBR",
    "251": "FRA",  # UN Comtrade, whose customs areas have numbers of their own
    "381": "ITA",
    "579": "NOR",
    "699": "IND",
    "757": "CHE",
    "842": "USA",
    "OWID_KOS": "XKX",  # Our World in Data
    "OWID_CZS": 315,
    "OWID_GDR": 265,
    "OWID_GFR": 260,
    "OWID_RVN": 817,
    "OWID_SRM": 345,
    "OWID_USS": 365,
    "OWID_YAR": 678,
    "OWID_YGS": 345,
    "OWID_YPR": 680,
}
"""Codes that publishers put among ISO's."""
