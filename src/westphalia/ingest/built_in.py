"""Our own sources, in the order in which they are loaded."""

from westphalia import schema
from westphalia.ingest.sources import (
    armed_conflicts,
    atop,
    capabilities,
    contiguity,
    cow_alliances,
    democracy,
    dispute_locations,
    disputes,
    dyadic_disputes,
    ideal_points,
    igos,
    land_borders,
    polity,
    sea_borders,
    states,
    territories,
    trade,
    wars,
    worldbank,
)

ALLIANCES = {"atop": atop.SOURCE, "cow": cow_alliances.SOURCE}
"""They declare the same, and the settings choose one."""
SOURCES = (
    states.SOURCE,
    disputes.SOURCE,
    dyadic_disputes.SOURCE,
    dispute_locations.SOURCE,
    wars.SOURCE,
    armed_conflicts.SOURCE,
    capabilities.SOURCE,
    igos.SOURCE,
    contiguity.SOURCE,
    atop.SOURCE,
    democracy.SOURCE,
    polity.SOURCE,
    ideal_points.SOURCE,
    trade.SOURCE,
    territories.SOURCE,
    land_borders.SOURCE,
    sea_borders.SOURCE,
    *map(worldbank.source, schema.DEFAULT_SERIES),
)
