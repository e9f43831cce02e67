"""Names and abbreviations of states beyond those in the state list and in ISO 3166.

An ISO code is resolved by year through the crosswalk, and a number is a COW code. Word order, accents, case and
punctuation do not matter, so "Korea, Rep." needs no entry beside "Republic of Korea".
"""

from westphalia.core.names import NAMES_SINCE

_NAMES: dict[str | int, str] = {
    "ARE": "UAE",
    "BIH": "Bosnia",
    "BLR": "Byelorussia; Belorussia",
    "CHE": "Swiss",
    "COD": "Congo; DR Congo; DRC; Congo Kinshasa",
    "COG": "Congo Brazzaville",
    "GBR": "UK; Great Britain; Britain",
    "HKG": "Hong Kong SAR, China",
    "KOR": "Korea",
    "LAO": "Lao PDR",
    "MAC": "Macao SAR, China; Macau",
    "MDG": "Malagasy",
    "MKD": "FYR Macedonia; Former Yugoslav Republic of Macedonia",
    "MMR": "Myanmar (Burma)",
    "NLD": "Holland",
    "PRK": "Korea; DPRK; DPR Korea; People's Republic of Korea",
    "ROU": "Rumania",
    "SOM": "Somalia, Fed. Rep.",
    "TWN": "Republic of China; Chinese Taipei; Taiwan, China",
    "USA": "USA; US",
    "VEN": "Venezuela, RB",
    "FSM": "Micronesia; Micronesia, Fed. Sts.",
    "RUS": "Russia",
    255: "German Empire",
    260: "West Germany; FRG",
    265: "East Germany; GDR",
    271: "Württemberg",
    273: "Hesse-Kassel",
    275: "Hesse-Darmstadt",
    325: "Piedmont-Sardinia",
    365: "USSR; Union of Soviet Socialist Republics; Russian Empire",
    678: "North Yemen",
    680: "South Yemen; People's Democratic Republic of Yemen",
    816: "Democratic Republic of Vietnam",
    817: "South Vietnam",
}
NAMES = [(name, state) for state, names in _NAMES.items() for name in names.split("; ")]
NAMES += [(name, ccode) for ccode, names in NAMES_SINCE.items() for name in names.values()]
ABBREVIATIONS = {"YUG": 345, "USR": 365, "RUM": 360, "ZAI": 490, "VTM": 816}
"""Those of earlier COW files."""
USUAL = {484, 732}
"""What a bare "Congo" or "Korea" means in a file that also names Congo-Kinshasa or North Korea."""
FORMER_ISO3: dict[str, str | int] = {
    "CSK": 315,
    "DDR": 265,
    "SCG": 345,
    "SUN": 365,
    "VDR": 816,
    "YMD": 680,
    "YUG": 345,
    "BUR": "MMR",
    "ROM": "ROU",
    "TMP": "TLS",
    "ZAR": "COD",
}
