"""Which state each row of a user's table is about. Every column that names the country has to agree."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from westphalia.errors import WestphaliaError
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.layout import Layout, are_names
from westphalia.ingest.user_tables.values import is_blank
from westphalia.states import crosswalk
from westphalia.states.identify import OUTSIDE, UNKNOWN, Identified, Mention, Unmatched, identify
from westphalia.states.state_index import SYSTEMS, StateIndex
from westphalia.words import some

Labels = tuple[str, ...]
"""How a row names a country: a label for each clue, and "" where it has none."""
MAPPED_AWAY = "left out by --map"


@dataclass(frozen=True)
class Named:
    labels: Sequence[Labels]
    """The distinct ones."""
    sides: Sequence[pl.Series]
    """For each side, every row's position in `labels`."""
    countries: pl.Series
    """Whether a row names any country, unlike a footer or a region."""


@dataclass(frozen=True)
class Verdict:
    state: int | None
    label: str
    historic: bool = False
    """A label names the state of that time, and not only today's country."""
    cause: str | None = None
    """Why there is no state."""
    suggestions: Sequence[str] = ()


@dataclass(frozen=True)
class _Witness:
    """A label that its column's code system knows."""

    clue: int
    system: str
    label: str
    state: int | None
    historic: bool


def read_labels(grid: Grid, layout: Layout, choices: Choices, index: StateIndex) -> Named:
    alone = len(layout.clues) == 1 or bool(choices.country)

    def column(at: int | None) -> pl.Series:
        if at is None:
            return pl.repeat("", len(grid.rows), eager=True)
        text = grid.columns[at].spelled()
        spellings = text.unique()
        blank = is_blank(spellings, choices.missing)
        # NA is Namibia among codes of two letters, unless another column can tell.
        if alone and spellings.filter(~blank).str.len_chars().median() in (2, None):
            blank &= spellings.str.to_uppercase() != "NA"
        return text.replace(spellings.filter(blank), "")

    frames = [
        pl.DataFrame({str(number): column(clue.columns[side]) for number, clue in enumerate(layout.clues)})
        for side in range(layout.sides)
    ]
    distinct = pl.concat(frames).unique(maintain_order=True)
    numbered = distinct.with_row_index("position")
    sides = [
        frame.join(numbered, on=distinct.columns, how="left", maintain_order="left")["position"] for frame in frames
    ]
    mapped = {label.casefold() for label in choices.map}
    is_country = pl.Series(
        [
            any(label.casefold() in mapped or index.knows(system, label) for label in labels for system in SYSTEMS)
            for labels in distinct.rows()
        ],
        dtype=pl.Boolean,
    )
    return Named(distinct.rows(), sides, is_country[sides[0]] | is_country[sides[-1]])


def judge(
    mentions: Mapping[tuple[Labels, int], bool],
    grid: Grid,
    layout: Layout,
    choices: Choices,
    index: StateIndex,
    account: Account,
) -> tuple[list[Verdict], list[str]]:
    """A verdict on each mention, and the code systems used. `mentions` says of each whether it has a value."""
    mapped = _mapped(mentions, choices, index)
    readings = _readings([mention for mention in mentions if mention not in mapped], layout, choices, index)
    deciding = {0: readings[0]} if choices.country else readings
    used = (f"{layout.clues[clue].describe(grid)} as {reading.system}" for clue, reading in deciding.items())
    account.reading.append(f"Countries: {', '.join(used)}.")
    faults = {
        (clue, fault.label, year): fault
        for clue, reading in deciding.items()
        for fault in reading.unmatched
        for year in fault.years
    }
    verdicts, conflicts = [], {}
    for (labels, year), has_value in mentions.items():
        if verdict := mapped.get((labels, year)):
            verdicts.append(verdict)
            continue
        witnesses = _witnesses(labels, year, readings, index)
        if witnesses and has_value and (other := _dissent(witnesses, index)):
            conflicts[labels] = witnesses[0], other, year
            witnesses.sort(key=lambda witness: witness.system != "name")  # Go on as the question will propose.
        verdicts.append(_verdict(labels, year, [witness for witness in witnesses if witness.clue in deciding], faults))
    if conflicts:
        _report(list(conflicts.values()), grid, layout, choices, index, account)
    return verdicts, [reading.system for reading in deciding.values()]


def _verdict(
    labels: Labels, year: int, witnesses: Sequence[_Witness], faults: Mapping[tuple[int, str, int], Unmatched]
) -> Verdict:
    """The first witness decides. `faults` says by clue, label and year why a label has no state."""
    if witnesses and (state := witnesses[0].state):
        # Some tables carry Yugoslavia back to years in which the state was Serbia.
        in_its_time = year >= crosswalk.FORMER_NAME_SINCE.get(state, crosswalk.ALWAYS)
        return Verdict(state, witnesses[0].label, in_its_time and any(witness.historic for witness in witnesses))
    clues = [witnesses[0].clue] if witnesses else range(len(labels))
    if listed := [fault for clue in clues if (fault := faults.get((clue, labels[clue], year)))]:
        fault = max(listed, key=lambda fault: _legibility(fault.label))
        return Verdict(None, fault.label, cause=fault.reason, suggestions=fault.suggestions)
    return Verdict(None, "", cause="no country")


def clearest(labels: Labels) -> str:
    return max(labels, key=_legibility)


def _legibility(label: str) -> int:
    return sum(map(str.isalpha, label)) + bool(label)


def unmatched_labels(verdicts: Sequence[tuple[Verdict, int]]) -> list[Unmatched]:
    """From the verdicts without a state and their years. Those that the user can mend come first."""
    years = defaultdict(set)
    for verdict, year in verdicts:
        years[verdict.label, verdict.cause or "", tuple(verdict.suggestions)].add(year)
    listed = [Unmatched(label, sorted(when), cause, close) for (label, cause, close), when in sorted(years.items())]
    return sorted(listed, key=lambda fault: (not fault.suggestions, fault.reason != UNKNOWN))


def _witnesses(labels: Labels, year: int, readings: Mapping[int, Identified], index: StateIndex) -> list[_Witness]:
    """The most exact first: a state's code, then a name or a code of its time, then those of today's country."""
    witnesses = []
    for clue, reading in readings.items():
        label, state = labels[clue], reading.states.get((labels[clue], year))
        system = reading.system if index.knows(reading.system, label) else "name"
        if state or index.knows(system, label):
            witnesses.append(_Witness(clue, system, label, state, index.is_historic(system, label)))
    return sorted(
        witnesses,
        key=lambda witness: (
            witness.system not in {"cow", "gw"},
            not witness.historic,
            witness.historic and witness.system != "name",
        ),
    )


def _dissent(witnesses: Sequence[_Witness], index: StateIndex) -> _Witness | None:
    """One that cannot mean what the first does. It matters only if one of them names a member of the system."""
    first, *others = witnesses
    for other in others:
        if first.state != other.state:
            ours, theirs = (index.scope(one.system, one.label) | {one.state} - {None} for one in (first, other))
            if not ours & theirs:
                return other
    return None


def _report(
    conflicts: Sequence[tuple[_Witness, _Witness, int]],
    grid: Grid,
    layout: Layout,
    choices: Choices,
    index: StateIndex,
    account: Account,
) -> None:
    def said(witness: _Witness) -> str:
        meant = [
            index.names[ccode] for ccode in sorted(index.scope(witness.system, witness.label)) if ccode in index.names
        ]
        name = index.names[witness.state] if witness.state else some(meant, 1) or "no state"
        return repr(witness.label) if witness.system == "name" else f"{witness.label} ({name} as {witness.system})"

    def choose(witness: _Witness) -> str:
        clue = layout.clues[witness.clue]
        columns = [
            next(other.columns[side] for other in (clue, *layout.clues) if other.columns[side] is not None)
            for side in range(layout.sides)
        ]
        return option("country", *(grid.headers[at] for at in columns if at is not None))

    cases = some([f"{said(first)} stands beside {said(other)} in {year}" for first, other, year in conflicts], 3)
    trusted, other = sorted(conflicts[0][:2], key=lambda witness: witness.system != "name")
    columns = " and ".join(layout.clues[witness.clue].describe(grid) for witness in (trusted, other))
    if choices.country:
        account.notes.append(f"The columns {columns} disagree, and --country decides: {cases}.")
    else:
        account.questions.append(
            f"{grid.name}: the columns {columns} disagree: {cases}. Say which is right with {choose(trusted)} "
            f"or else {choose(other)}, or settle single labels with --map LABEL=COUNTRY."
        )


def _readings(
    mentions: Collection[tuple[Labels, int]], layout: Layout, choices: Choices, index: StateIndex
) -> dict[int, Identified]:
    """Each clue in its code system. Beside names, that is the one that agrees with them most often."""

    def of(clue: int) -> set[Mention]:
        return {(labels[clue], year) for labels, year in mentions if labels[clue] and not is_south(labels, clue)}

    def is_south(labels: Labels, clue: int) -> bool:
        """Where the name says that VDR is South Vietnam, it tells nothing about VNM."""
        return labels[clue].upper() == "VDR" and any(index.scope("name", label) == {817} for label in labels)

    distinct = {clue: {labels[clue] for labels, _ in mentions} - {""} for clue in range(len(layout.clues))}
    leading = {
        next(clue for clue, about in enumerate(layout.clues) if about.columns[side] is not None)
        for side in range(layout.sides)
    }
    names = next((clue for clue, labels in distinct.items() if are_names(labels, index)), None)
    readings = {}
    for clue in distinct:
        hint = layout.clues[clue].hint
        codes = choices.codes if clue in leading else None
        if not codes and names is not None and names != clue:
            codes = _most_agreeing(mentions, clue, names, hint, index)
        try:
            readings[clue] = identify(index, of(clue), codes, hint)
        except WestphaliaError:
            if clue in leading:
                raise
    return readings


def _most_agreeing(
    mentions: Collection[tuple[Labels, int]], clue: int, names: int, hint: str | None, index: StateIndex
) -> str | None:
    pairs = {(labels[clue], labels[names]) for labels, _ in mentions if labels[clue] and labels[names]}

    def score(system: str) -> tuple[int, bool, int]:
        agreeing = sum(bool(index.scope(system, code) & index.scope("name", name)) for code, name in pairs)
        return agreeing, system == hint, sum(index.knows(system, code) for code, _ in pairs)

    return max(SYSTEMS, key=score) if pairs else None


def _mapped(
    mentions: Collection[tuple[Labels, int]], choices: Choices, index: StateIndex
) -> dict[tuple[Labels, int], Verdict]:
    """The mentions that `--map` settles."""
    verdicts: dict[tuple[Labels, int], Verdict] = {}
    for label, country in choices.map.items():
        meant = [mention for mention in mentions if label.casefold() in map(str.casefold, mention[0])]
        if not meant:
            raise WestphaliaError(f"No row has the country {label!r}, which --map names.")
        if not country:
            verdicts |= dict.fromkeys(meant, Verdict(None, label, cause=MAPPED_AWAY))
            continue
        reading = identify(index, {(country, year) for _, year in meant}, "cow" if country.isdecimal() else None)
        for fault in reading.unmatched:
            if fault.reason != OUTSIDE:
                raise WestphaliaError(f"--map cannot read {fault}")
        historic = country.isdecimal() or index.is_historic(reading.system, country)
        for labels, year in meant:
            state = reading.states.get((country, year))
            verdicts[labels, year] = Verdict(state, label, historic, cause=None if state else OUTSIDE)
    return verdicts
