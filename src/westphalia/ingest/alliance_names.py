"""What the best-known alliances are called. Neither ATOP's file nor COW's names its treaties.

Each is identified by the day on which it begins and its members there. ATOP's `cow4id` ties the two numbers.
"""

NAMES = (
    # Name, ATOP's number, COW's number, first day
    ("German Confederation", 1020, 3, "1815-06-08"),
    ("Quadruple Alliance of 1815", 1035, 6, "1815-11-20"),
    ("Quadruple Alliance of 1834", 1100, 19, "1834-04-22"),
    ("Dual Alliance", 1335, 64, "1879-10-07"),
    ("League of the Three Emperors", 1340, 66, "1881-06-18"),
    ("Triple Alliance", 1350, 67, "1882-05-20"),
    ("Reinsurance Treaty", 1370, 71, "1887-06-18"),
    ("Franco-Russian Alliance", 1385, 74, "1893-12-27"),
    ("Anglo-Japanese Alliance", 1415, 77, "1902-01-30"),
    ("Locarno Pact", 2130, 118, "1925-10-16"),
    ("Balkan Entente", 2330, 154, "1934-02-09"),
    ("Saadabad Pact", 2410, 167, "1937-07-08"),
    ("Nyon Arrangement", 2420, None, "1937-09-14"),
    ("Pact of Steel", 2445, 175, "1939-05-22"),
    ("Molotov-Ribbentrop Pact", 2470, 180, "1939-08-23"),
    ("Tripartite Pact", 2515, 189, "1940-09-27"),
    ("Declaration by United Nations", 2550, None, "1942-01-01"),
    ("Act of Chapultepec", 3010, None, "1945-03-08"),
    ("Arab League", 3015, 199, "1945-03-22"),
    ("Treaty of Dunkirk", 3055, 207, "1947-03-04"),
    ("Rio Pact", 3075, 210, "1947-09-02"),
    ("Brussels Pact (Western European Union)", 3130, 218, "1948-03-17"),
    ("Charter of the Organization of American States", 3150, None, "1948-04-30"),
    ("NATO", 3180, 227, "1949-04-04"),
    ("Sino-Soviet Treaty of Friendship", 3200, 229, "1950-02-14"),
    ("Arab Joint Defence Treaty", 3205, 230, "1950-06-17"),
    ("US-Philippines Mutual Defense Treaty", 3210, 231, "1951-08-30"),
    ("ANZUS", 3215, 232, "1951-09-01"),
    ("US-Japan Security Treaty", 3220, 233, "1951-09-08"),
    ("US-South Korea Mutual Defense Treaty", 3240, 236, "1953-10-01"),
    ("SEATO", 3260, 238, "1954-09-08"),
    ("US-Taiwan Mutual Defense Treaty", 3270, 240, "1954-12-02"),
    ("Baghdad Pact (CENTO)", 3275, 241, "1955-02-24"),
    ("Warsaw Pact", 3285, 243, "1955-05-14"),
    ("US-Japan Treaty of Mutual Cooperation and Security", 3375, None, "1960-01-19"),
    ("Indo-Soviet Treaty", 3675, 289, "1971-08-09"),
    ("Helsinki Final Act", 3740, None, "1975-08-01"),
    ("ASEAN Treaty of Amity and Cooperation", 3755, None, "1976-02-24"),
    ("ECOWAS Protocol on Non-Aggression", 3810, None, "1978-04-22"),
    ("ECOWAS Protocol on Mutual Assistance in Defence", 3895, None, "1981-05-29"),
    ("Treaty on European Union", 4175, None, "1992-02-07"),
    ("Collective Security Treaty (CSTO)", 4220, 350, "1992-05-15"),
    ("Charter of the Commonwealth of Independent States", 4400, None, "1993-01-22"),
    ("Shanghai Five (Shanghai Cooperation Organisation)", 4810, None, "1996-04-26"),
    ("Gulf Cooperation Council Joint Defence Agreement", 4965, None, "2000-12-31"),
    ("Great Lakes Pact", 5090, None, "2006-12-15"),
)


def of(source: str) -> dict[int | None, str]:
    """By the number that `atop` or `cow` gives it."""
    return {atop if source == "atop" else cow: name for name, atop, cow, _ in NAMES}
