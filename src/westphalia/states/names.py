"""What states were called in their time. Correlates of War (COW) mostly gives a code one label for all its years.

A year takes the name of its last day, in the short form used in English. A new form of government alone is no new
name, and nor is a new spelling or translation, such as Türkiye or Côte d'Ivoire.
"""

from westphalia.states.crosswalk import ALWAYS

NAMES_SINCE: dict[int, dict[int, str]] = {
    100: {ALWAYS: "New Granada", 1858: "Granadine Confederation", 1863: "Colombia"},
    205: {ALWAYS: "Irish Free State", 1937: "Ireland"},
    255: {ALWAYS: "Prussia", 1871: "Germany"},
    300: {ALWAYS: "Austrian Empire", 1867: "Austria-Hungary"},
    325: {ALWAYS: "Sardinia", 1861: "Italy"},
    343: {ALWAYS: "Macedonia", 2019: "North Macedonia"},
    345: {
        ALWAYS: "Serbia",
        1918: "Kingdom of Serbs, Croats and Slovenes",
        1929: "Yugoslavia",
        2003: "Serbia and Montenegro",
        2006: "Serbia",
    },
    365: {ALWAYS: "Russia", 1922: "Soviet Union", 1991: "Russia"},
    434: {ALWAYS: "Dahomey", 1975: "Benin"},
    439: {ALWAYS: "Upper Volta", 1984: "Burkina Faso"},
    482: {ALWAYS: "Central African Republic", 1976: "Central African Empire", 1979: "Central African Republic"},
    490: {
        ALWAYS: "Congo-Léopoldville",
        1964: "Democratic Republic of the Congo",
        1971: "Zaire",
        1997: "Democratic Republic of the Congo",
    },
    510: {ALWAYS: "Tanganyika", 1964: "Tanzania"},
    552: {ALWAYS: "Rhodesia", 1980: "Zimbabwe"},
    572: {ALWAYS: "Swaziland", 2018: "Eswatini"},
    580: {ALWAYS: "Malagasy Republic", 1975: "Madagascar"},
    616: {ALWAYS: "Tunis", 1956: "Tunisia"},
    630: {ALWAYS: "Persia", 1935: "Iran"},
    640: {ALWAYS: "Ottoman Empire", 1922: "Turkey"},
    651: {ALWAYS: "Egypt", 1958: "United Arab Republic", 1971: "Egypt"},
    663: {ALWAYS: "Transjordan", 1949: "Jordan"},
    670: {ALWAYS: "Hejaz and Nejd", 1932: "Saudi Arabia"},
    678: {ALWAYS: "Kingdom of Yemen", 1962: "Yemen Arab Republic"},
    680: {ALWAYS: "Southern Yemen", 1970: "Yemen People's Republic"},
    775: {ALWAYS: "Burma", 1989: "Myanmar"},
    780: {ALWAYS: "Ceylon", 1972: "Sri Lanka"},
    800: {ALWAYS: "Siam", 1939: "Thailand", 1945: "Siam", 1949: "Thailand"},
    811: {ALWAYS: "Cambodia", 1970: "Khmer Republic", 1975: "Kampuchea", 1989: "Cambodia"},
    816: {ALWAYS: "North Vietnam", 1976: "Vietnam"},
    817: {ALWAYS: "State of Vietnam", 1955: "Republic of Vietnam"},
    820: {ALWAYS: "Malaya", 1963: "Malaysia"},
    990: {ALWAYS: "Western Samoa", 1997: "Samoa"},
}
"""By COW code, each name under the first year that ended with it."""


def name_in(year: int, ccode: int, label: str) -> str:
    """What the state that COW labels so was called at the end of the year.

    A label that is none of the code's names stays, as the simulated world gives real codes to invented states.
    """
    names = NAMES_SINCE.get(ccode, {})
    if label not in names.values():
        return label
    return names[max(since for since in names if since <= year)]
