"""A network's variables by name: those that are declared, and those that a name such as `min_x` asks for."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.network import transforms
from westphalia.network.centrality import MEASURES, centrality
from westphalia.network.variable import Level, Variable

LEVELS: tuple[Level, ...] = ("pair", "unit", "period")
"""In the order in which a name is looked for."""
Name = str | Variable
Names = Name | Iterable[Name]


class Catalogue(Mapping[str, Variable]):
    """It lists the declared variables, and also finds these:

    | Name | Is |
    | `x1`, `x2` | A unit's `x`, for the first and the second of a pair |
    | `min_x`, `max_x` | The lower and the higher of the two units' `x`, or of a pair's two directions |
    | `same_x`, `absdiff_x` | Whether the two units' `x` are equal, and how far apart they are |
    | `x_reverse` | A pair's `x` in the other direction |
    | `degree_x`, `betweenness_x`, `eigenvector_x`, ... | A unit's centrality by the pair variable `x` |
    | `periods_since_x` | The periods since the flag `x` was last set |
    """

    def __init__(self, variables: Iterable[Variable], unit_noun: str = "unit", period_noun: str = "period") -> None:
        """A later variable replaces an earlier one of the same name and level."""
        self._declared = {(variable.level, variable.name): variable for variable in variables}
        self._derived: dict[tuple[Level, str], Variable | None] = {}
        self._unit_noun, self._period_noun = unit_noun, period_noun

    def __getitem__(self, name: Name) -> Variable:
        return self.find(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(name for _, name in self._declared))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return self.to_frame()[["level", "kind", "role", "meaning"]].to_string()

    def _repr_html_(self) -> str:
        return self.to_frame().to_html()

    def get(self, name: str, default: Any = None) -> Any:
        """The variable, or `default`. One that is declared goes before any that the name could be read as."""
        declared = (self._declared.get((level, name)) for level in LEVELS)
        derived = (self._of_level(level, name) for level in LEVELS)
        return next(filter(None, declared), None) or next(filter(None, derived), default)

    def find(self, name: Name, level: Level | None = None) -> Variable:
        """The variable of that name, which has to be of `level` if that is given."""
        variable = name if isinstance(name, Variable) else (level and self._of_level(level, name)) or self.get(name)
        if variable is None:
            listed = [declared.name for declared in self.declared(level)]
            raise unknown(f"variable of {self._noun(level)}s" if level else "variable", str(name), listed)
        if level and variable.level != level:
            hint = f" For a pair, use min_{variable.name} or max_{variable.name}."
            raise WestphaliaError(
                f"{variable.name} describes a {self._noun(variable.level)}, not a {self._noun(level)}."
                + (hint if (variable.level, level) == ("unit", "pair") else "")
            )
        return variable

    def declared(self, level: Level | None = None) -> list[Variable]:
        return [variable for variable in self._declared.values() if level in {None, variable.level}]

    def for_pairs(self, names: Names, *, symmetric: bool = False) -> list[Variable]:
        """Columns for rows of pairs. A unit's `x` stands for `x1` and `x2`.

        With `symmetric`, as a model of undirected pairs needs, it stands for `min_x` and `max_x`, or for `same_x` if it
        is a category. A pair's one-way variable is then refused, since it would speak for one of the two only.
        """
        columns = []
        for variable in map(self.find, as_list(names)):
            if variable.level == "unit":
                columns += self._pair_views(variable, symmetric=symmetric)
            elif symmetric and not variable.symmetric:
                raise WestphaliaError(
                    f"{variable.name} depends on which {self._unit_noun} comes first, and these pairs have no "
                    "direction. For a variable X, use min_X or max_X."
                )
            else:
                columns.append(variable)
        return list({column.name: column for column in columns}.values())

    def both_ways(self, name: str) -> list[str]:
        """A directed variable's name and that of its reverse, from either. It is empty unless both are declared.

        Where a pair has one row, it needs both columns, or half the values are lost.
        """
        forward = name.removesuffix("_reverse")
        names = [forward, f"{forward}_reverse"]
        return names if all(("pair", name) in self._declared for name in names) else []

    def with_variables(self, *variables: Variable) -> "Catalogue":
        return Catalogue([*self._declared.values(), *variables], self._unit_noun, self._period_noun)

    def to_frame(self) -> pd.DataFrame:
        """A row per declared variable."""
        fields = ["name", "level", "kind", "role", "meaning", "unit", "symmetric", "source", "theme", "hindsight"]
        rows = [[getattr(variable, field) for field in fields] for variable in self.declared()]
        return pd.DataFrame(rows, columns=fields).set_index("name")

    def _pair_views(self, variable: Variable, *, symmetric: bool) -> list[Variable]:
        if not symmetric:
            return [transforms.side(variable, 1, self._unit_noun), transforms.side(variable, 2, self._unit_noun)]
        if variable.kind == "category":
            return [transforms.match(variable)]
        return [transforms.extreme(variable, "min"), transforms.extreme(variable, "max")]

    def _of_level(self, level: Level, name: str) -> Variable | None:
        if (level, name) in self._declared:
            return self._declared[level, name]
        if (level, name) not in self._derived:
            self._derived[level, name] = self._derive(level, name)
        return self._derived[level, name]

    def _derive(self, level: Level, name: str) -> Variable | None:
        prefix, _, stem = name.partition("_")
        if level == "pair" and name.endswith(("1", "2")) and (of_unit := self._of_level("unit", name[:-1])):
            return transforms.side(of_unit, 1 if name.endswith("1") else 2, self._unit_noun)
        if not stem:
            return None
        if prefix == f"{self._period_noun}s" and stem.startswith("since_"):
            flag = self._of_level(level, stem.removeprefix("since_"))
            return transforms.periods_since(flag, name, self._period_noun) if flag and flag.kind == "flag" else None
        if level == "unit" and prefix in MEASURES and (tie := self._of_level("pair", stem)):
            return centrality(prefix, tie)
        return self._derive_for_pairs(name, prefix, stem) if level == "pair" else None

    def _derive_for_pairs(self, name: str, prefix: str, stem: str) -> Variable | None:
        if name.endswith("_reverse") and (forward := self._of_level("pair", name.removesuffix("_reverse"))):
            return transforms.reverse(forward, self._unit_noun)
        if prefix not in {"min", "max", "same", "absdiff"}:
            return None
        of_unit = self._of_level("unit", stem)
        if prefix == "same":
            return of_unit and transforms.match(of_unit)
        base = of_unit if prefix == "absdiff" else of_unit or self._of_level("pair", stem)
        if base is None or base.kind == "category":
            return None
        return (
            transforms.gap(base)
            if prefix == "absdiff"
            else transforms.extreme(base, "min" if prefix == "min" else "max")
        )

    def _noun(self, level: Level | None) -> str:
        return {"unit": self._unit_noun, "period": self._period_noun}.get(level or "", "pair")


def as_list(names: Names) -> list[Name]:
    """One name is a list of one."""
    return [names] if isinstance(names, str | Variable) else list(names)


def possible_stems(name: str) -> set[str]:
    """The name itself, and every name that it could be derived from."""
    shorter = {name.partition("_")[2], name.removesuffix("_reverse"), name[:-1] if name[-1:] in {"1", "2"} else ""}
    return {name}.union(*map(possible_stems, shorter - {"", name}))
