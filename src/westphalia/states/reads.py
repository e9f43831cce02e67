"""What has to be read from the graph for a variable, a panel or an analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain

from westphalia import schema


@dataclass(frozen=True)
class Reads:
    """State-years come with any column, relationship or series."""

    columns: tuple[str, ...] = ()
    """Properties of `StateYear`."""
    relationships: tuple[str, ...] = ()
    """The types of relationships that start at a `State` or a `StateYear`."""
    indicators: tuple[str, ...] = ()
    """World Bank codes."""
    series: tuple[str, ...] = ()
    """Names in `DYAD_SERIES`."""
    countries: bool = False
    """The countries and their borders."""
    years: tuple[str, ...] = ()
    """Properties of `Year`."""
    nodes: tuple[str, ...] = ()
    """Further labels, with all their properties."""
    variables: tuple[str, ...] = ()
    """Names that only the graph can resolve, as they may come from a user's data."""
    with_months: tuple[str, ...] = ()
    """Those of `relationships` whose months are wanted too."""
    with_days: tuple[str, ...] = ()
    """Those whose months and dates are."""
    monthly: tuple[str, ...] = ()
    """Names in `MONTHLY_SERIES`, or those under which such series are watched."""

    @staticmethod
    def union(parts: Iterable["Reads"]) -> "Reads":
        listed = list(parts)
        lists = {
            field.name: tuple(dict.fromkeys(chain.from_iterable(getattr(part, field.name) for part in listed)))
            for field in fields(Reads)
            if field.name != "countries"
        }
        return Reads(countries=any(part.countries for part in listed), **lists)

    @property
    def needs_states(self) -> bool:
        return bool(self.columns or self.relationships or self.series or self.monthly or self.variables)

    @property
    def owners(self) -> set[str]:
        """The sources and analyses that write these inputs, as far as the schema knows."""
        declared = [schema.STATE_YEAR[name] for name in self.columns if name in schema.STATE_YEAR]
        declared += [schema.YEAR[name] for name in self.years]
        owners = {column.owner for column in declared if column.owner}
        owners.update(owner for name in self.relationships for owner in schema.relationship(name).owners)
        owners.update(owner for label in self.nodes for owner in schema.node(label).owners)
        owners.update(f"worldbank:{code}" for code in self.indicators)
        if self.needs_states:
            owners.update(schema.STATE_YEAR.owners)
        if self.countries:
            owners.update(schema.relationship("BORDERS").owners)
        return owners
