"""Correlates of War's codes in words."""

CONTIGUITY = {
    0: "not contiguous",
    1: "land or river border",
    2: "up to 12 miles of water",
    3: "up to 24 miles of water",
    4: "up to 150 miles of water",
    5: "up to 400 miles of water",
}
HOSTILITY = {
    1: "no militarized action",
    2: "threat of force",
    3: "display of force",
    4: "use of force",
    5: "war",
}
OUTCOME = {
    1: "victory for side A",
    2: "victory for side B",
    3: "yield by side A",
    4: "yield by side B",
    5: "stalemate",
    6: "compromise",
    7: "released",
    8: "unclear",
    9: "joins ongoing war",
}
FATALITY = {
    0: "none",
    1: "1 to 25",
    2: "26 to 100",
    3: "101 to 250",
    4: "251 to 500",
    5: "501 to 999",
    6: "1,000 or more",
}
