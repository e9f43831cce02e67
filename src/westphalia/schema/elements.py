"""The terms in which the schema is declared: properties, nodes and relationships."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from westphalia.schema import assembly

Kind = Literal["integer", "float", "text", "flag", "date", "point", "integers", "floats", "texts"]
Row = dict[str, Any]
"""The properties of one node or relationship. A missing value is absent, never None."""
ANY_SOURCE = "any source"
BY_HAND = "Set by hand in the graph"
"""The meaning of a property that nobody declared."""


@dataclass(frozen=True)
class Property:
    name: str
    kind: Kind
    meaning: str
    unit: str = ""
    owner: str = ""
    """The source or analysis that writes it, where that is not the element's own."""
    result: bool = False
    indexed: bool = False
    """A vector with a cosine index, called `<label>_<name>` in lower case."""
    items: int = 0
    """The length of a list whose items are variables and BI columns of their own."""
    descriptive: bool = False
    """A user's column that comes from a fit to all years at once."""
    is_code: bool = False
    """Its numbers name things, and are no amounts."""
    every_year: bool = False
    """It has values outside the years that its source covers."""


@dataclass(frozen=True)
class Series(Property):
    """A yearly number for pairs of states, stored in `DYAD_SERIES` under its name."""

    symmetric: bool = False


def results_of(analysis: str, *properties: Property) -> list[Property]:
    """Properties that an analysis writes on nodes which a source creates."""
    return [replace(declared, owner=analysis, result=True) for declared in properties]


def first_wins(rows: Sequence[Row]) -> Row:
    return {name: value for row in reversed(rows) for name, value in row.items()}


@dataclass(frozen=True, kw_only=True)
class Element:
    """A label or a relationship type."""

    name: str
    meaning: str
    owners: tuple[str, ...]
    """Who creates it. `ANY_SOURCE` stands for every source, and for the user's tables."""
    key: tuple[str, ...] = ()
    combine: Callable[[Sequence[Row]], Row] | None = None
    """Where several owners may give the same row: makes one of theirs, which come in the order of `owners`."""
    inseparable: tuple[str, ...] = ()
    """Properties that mean nothing apart, so that the user's version of one keeps the others too."""
    periods: str = ""
    """For series, which are read and merged by `name`: the property that lists the period of each of `values`."""
    result: bool = False
    """An analysis creates it, and replaces it when it runs again."""
    once_loaded: bool = False
    """Users may have their own of this name. It is theirs until its source is loaded, as is a node without its key."""

    if TYPE_CHECKING:

        @property
        def properties(self) -> tuple[Property, ...]: ...

    @property
    def address(self) -> tuple[Property, ...]:
        """The table columns that say which node, or which two nodes, a row is about."""
        raise NotImplementedError

    @property
    def results(self) -> tuple[Property, ...]:
        return tuple(declared for declared in self.properties if declared.result)

    @cached_property
    def points(self) -> tuple[str, ...]:
        return tuple(declared.name for declared in self.properties if declared.kind == "point")

    def __getitem__(self, name: str) -> Property:
        return {declared.name: declared for declared in (*self.address, *self.properties)}[name]

    def __contains__(self, name: str) -> bool:
        return any(declared.name == name for declared in self.properties)

    def is_created_by(self, owner: str) -> bool:
        """If not, that source only adds properties to nodes which are there."""
        return family(owner) in self.owners or ANY_SOURCE in self.owners

    def is_fact(self, name: str) -> bool:
        """Declared, and no result. A result's name may be a user's own, in a graph older than the analysis."""
        return name in self and not self[name].result


@dataclass(frozen=True, kw_only=True)
class Node(Element):
    own_properties: tuple[Property, ...]
    """Those that it is created with, the key among them."""

    @cached_property
    def properties(self) -> tuple[Property, ...]:
        """With those that other sources and the analyses add."""
        return *self.own_properties, *assembly.properties_on(self.name)

    @property
    def address(self) -> tuple[Property, ...]:
        return tuple(declared for name in self.key for declared in self.own_properties if declared.name == name)


@dataclass(frozen=True, kw_only=True)
class Relationship(Element):
    """Its `key` tells apart several between the same two nodes."""

    start: Node
    end: Node
    properties: tuple[Property, ...] = ()
    symmetric: bool = False

    @property
    def address(self) -> tuple[Property, ...]:
        return tuple(
            Property(f"{side}_{declared.name}", declared.kind, declared.meaning)
            for side, node in (("start", self.start), ("end", self.end))
            for declared in node.address
        )


def family(owner: str) -> str:
    """The name under which the schema knows an owner: `worldbank` for `worldbank:SP.POP.TOTL`."""
    return owner.partition(":")[0]
