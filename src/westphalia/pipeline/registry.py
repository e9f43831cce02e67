"""The sources and the analyses, each in the order in which they run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from westphalia import plugins
from westphalia.analytics.analysis import Analysis, Options, OptionsT
from westphalia.errors import WestphaliaError, unknown
from westphalia.ingest.built_in import ALLIANCES as ALLIANCES
from westphalia.ingest.source import Source
from westphalia.ingest.sources import worldbank
from westphalia.schema.elements import family
from westphalia.settings import Settings, invalid_settings

ANALYSES: tuple[Analysis[Any], ...] = plugins.declared(plugins.ANALYSES)


def sources(settings: Settings) -> list[Source]:
    """With the addresses that the settings give in place of the publishers'."""
    declared = {source.name: source for source in _declared(settings)}
    for name, addresses in settings.addresses.items():
        for chosen in select("source in the setting `addresses`", list(declared), [name]):
            declared[chosen] = _readdressed(declared[chosen], addresses)
    return list(declared.values())


def _readdressed(source: Source, addresses: str | Mapping[str, str]) -> Source:
    """One address stands for all of the source's files, as an archive may hold them all."""
    files = dict(source.files)
    if source.gather and isinstance(addresses, str):
        role = next(iter(files))
        raise WestphaliaError(
            f'In the setting `addresses`, say which file is meant: {source.name} = {{ {role} = "…" }}.'
        )
    by_role = dict.fromkeys(files, addresses) if isinstance(addresses, str) else addresses
    for role, address in by_role.items():
        if role not in files:
            raise unknown(f"file of {source.name} in the setting `addresses`", role, files)
        if files[role].url is None:
            raise WestphaliaError(f"{source.title} is never downloaded, so take it out of the setting `addresses`.")
        files[role] = replace(files[role], url=address, given=True, rolling=False, current=None)
    return replace(source, files=files)


def _declared(settings: Settings) -> list[Source]:
    """The settings choose the alliances and the World Bank's series."""
    alliances = ALLIANCES[settings.alliances]
    fixed = (source for source in plugins.declared(plugins.SOURCES) if family(source.name) != "worldbank")
    return [
        *(alliances if source.name == alliances.name else source for source in fixed),
        *map(worldbank.source, dict.fromkeys(settings.indicators)),
    ]


def select(what: str, offered: Sequence[str], names: Sequence[str]) -> list[str]:
    """The offered names that `names` ask for, or all. `worldbank` means every series, and a bare code one."""
    chosen = set()
    for name in names:
        matches = {
            candidate for candidate in offered if is_called(candidate, name) or family(candidate) == name.lower()
        }
        if not matches:
            raise unknown(what, name, offered)
        chosen |= matches
    return [name for name in offered if name in chosen or not names]


def is_called(full_name: str, name: str) -> bool:
    """Whether a user's `name` is a source's or a step's full name, or what follows its colon. Case does not matter."""
    return name.lower() in {full_name.lower(), full_name.lower().partition(":")[2]}


def analysis_options(settings: Settings) -> dict[str, Options]:
    """Every analysis's options, checked before any work starts."""
    options = {analysis.name: options_of(analysis, settings, {}) for analysis in ANALYSES}
    if misnamed := [name for name in settings.analyses if name not in options]:
        raise unknown("analysis", misnamed[0], options)
    return options


def options_of(analysis: Analysis[OptionsT], settings: Settings, changed: Mapping[str, Any]) -> OptionsT:
    try:
        return analysis.options(**{**settings.analyses.get(analysis.name, {}), **changed})
    except ValidationError as error:
        raise invalid_settings(error, "analyses", analysis.name) from None
