"""A country's nearest, as `embeddings` left them."""

from westphalia.errors import WestphaliaError
from westphalia.graphdb import cypher
from westphalia.graphdb.graph import Transaction
from westphalia.schema.elements import Row
from westphalia.states.identify import identify_country

NEAREST = """
    MATCH (a:Country {iso3: $iso3})-[s:SIMILAR_TO]->(b) WHERE s.retired IS NULL
    RETURN s.rank AS rank, b.iso3 AS iso3, b.name AS name, s.score AS score,
           coalesce(head([(a)-[x:BORDERS]-(b) | x.kind]), 'none') AS border, s.alike AS alike
    ORDER BY rank
"""


def read_similar(transaction: Transaction, country: str, codes: str | None) -> tuple[str, list[Row]]:
    """The country's name, and its nearest."""
    countries = dict(
        cypher.collect(transaction, "MATCH (c:Country) WHERE NOT c:Retired", ["c.iso3", "coalesce(c.name, c.iso3)"])
    )
    states = cypher.collect(transaction, "MATCH (s:State) WHERE s.iso3 IS NOT NULL", ["s.ccode", "s.name", "s.abbr"])
    iso3 = identify_country(country, countries, states, codes) if countries else None
    nearest = transaction.run(NEAREST, iso3=iso3).data()
    if iso3 and not nearest and transaction.run("MATCH ()-[s:SIMILAR_TO]->() RETURN 1 LIMIT 1").value():
        raise WestphaliaError(f"The last run of `embeddings` had neither a border nor a value for {countries[iso3]}.")
    if not (iso3 and nearest):
        raise WestphaliaError("There are no similar countries yet. Run `westphalia refresh` first.")
    return countries[iso3], nearest
