"""Headers and names, apart from how they are spelled: without case, accents, gaps and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from westphalia.errors import WestphaliaError


def words(text: str) -> list[str]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", plain.casefold())


@lru_cache(maxsize=2**14)
def key(header: str) -> str:
    """What is left of a header without case, accents, gaps and punctuation."""
    return "".join(words(header))


def slug(header: str) -> str:
    """A name that Cypher, pandas and Stata all take as it is. DataBank's "Title [CODE]" gives the code."""
    name = "_".join(words(next(iter(re.findall(r"\[([^\W_][\w.]*\.[\w.]+)\]$", header)), header)))
    if not name:
        raise WestphaliaError(f"{header!r} has no letter or digit to make a name from.")
    return f"v{name}" if name[0].isdigit() else name


def matching(headers: Sequence[str], name: str) -> list[int]:
    """The positions of the headers that the user may mean: as written, as `add` prints them, or "#3" for the third."""
    if exact := [at for at, header in enumerate(headers) if header == name]:
        return exact
    if re.fullmatch(r"#[1-9]\d*", name):
        return [int(name[1:]) - 1] if int(name[1:]) <= len(headers) else []
    return [at for at, header in enumerate(headers) if key(header) and key(name) in {key(header), key(slug(header))}]
