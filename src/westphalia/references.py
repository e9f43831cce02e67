"""What to cite, as a line of text and as BibTeX."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "{": "(", "}": ")", "–": "--"},
}


@dataclass(frozen=True)
class Reference:
    kind: str
    key: str
    authors: str
    """In BibTeX's form: people joined by "and", an organisation in braces."""
    year: int | None
    title: str
    details: Mapping[str, str]

    def __str__(self) -> str:
        authors = self.authors.strip("{}").replace(" and others", " et al").replace(" and ", ", ")
        return (
            ". ".join(str(part) for part in (authors, self.year, self.title, ", ".join(self.details.values())) if part)
            + "."
        )

    def bibtex(self) -> str:
        details = {name: value if name == "url" else _escaped(value) for name, value in self.details.items()}
        fields = {"author": self.authors, "title": f"{{{_escaped(self.title)}}}", "year": self.year, **details}
        return (
            f"@{self.kind}{{{self.key},\n"
            + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
            + "}"
        )


def article(key: str, authors: str, year: int, title: str, where: str) -> Reference:
    """A reference to an article in a journal.

    Args:
        key: Its key in BibTeX.
        authors: Joined by "and". An organisation stands in braces.
        year: The year of publication.
        title: The article's title.
        where: The journal, volume, number and pages. The last two may be left out.

    Example:
        >>> str(article("bremer1992", "Stuart A. Bremer", 1992, "Dangerous Dyads", "J. Conflict Resolution 36(2)"))
        'Stuart A. Bremer. 1992. Dangerous Dyads. J. Conflict Resolution, 36, 2.'
    """
    parts = re.fullmatch(r"(?P<journal>\D+) (?P<volume>\d+)(?:\((?P<number>\d+)\))?(?:: (?P<pages>\S+))?", where)
    if not parts:
        raise ValueError(f"Write the journal as in 'Journal of Peace Research 57(3): 492–503', not {where!r}.")
    return Reference(
        "article", key, authors, year, title, {name: part for name, part in parts.groupdict().items() if part}
    )


def dataset(key: str, authors: str, year: int | None, title: str, url: str) -> Reference:
    """A reference to a data set that has no article.

    Args:
        key: Its key in BibTeX.
        authors: Joined by "and". An organisation stands in braces.
        year: The year of its release, or None for one that is updated all the time.
        title: The data set's title.
        url: Its publisher's page.

    Example:
        >>> str(dataset("wdi", "{World Bank}", None, "World Development Indicators", "https://data.worldbank.org"))
        'World Bank. World Development Indicators. https://data.worldbank.org.'
    """
    return Reference("misc", key, authors, year, title, {"url": url})


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in text)
