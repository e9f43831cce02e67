"""The whole schema, put together from what the sources and the analyses declare."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from westphalia import plugins
from westphalia.errors import WestphaliaError

if TYPE_CHECKING:
    from westphalia.schema.elements import Element, Property


class Part(Protocol):
    """A source or an analysis."""

    name: str
    elements: Sequence["Element"]

    def properties_on(self, label: str) -> list["Property"]: ...


def parts() -> list[Part]:
    return [*plugins.declared(plugins.SOURCES), *plugins.declared(plugins.ANALYSES)]


def with_declared(shared: Iterable["Element"]) -> dict[str, "Element"]:
    """These elements and all that the parts declare, by name. Two parts may share one, but not declare it twice."""
    elements = {element.name: element for element in shared}
    for part in parts():
        for element in part.elements:
            if elements.setdefault(element.name, element) is not element:
                raise WestphaliaError(f"{part.name} declares {element.name}, which the schema has already.")
    return elements


@cache
def properties_on(label: str) -> tuple["Property", ...]:
    """Those that the parts add to nodes which another creates."""
    added: dict[str, Property] = {}
    for part in parts():
        for declared in part.properties_on(label):
            if (earlier := added.setdefault(declared.name, declared)) is not declared:
                raise WestphaliaError(f"Both {earlier.owner} and {part.name} declare {label}.{declared.name}.")
    return tuple(added.values())
