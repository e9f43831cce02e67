"""Settings: options first, then `WESTPHALIA_*` variables, the current folder's `westphalia.toml`, the home's, and what
earlier options left. Each layer overrides only what it names, in nested tables too.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, Field, SecretStr, StringConstraints, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from westphalia.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.schema import DEFAULT_SERIES

REMEMBERED = "remembered.json"
FILE = "westphalia.toml"
_LOGIN = ("neo4j_user", "neo4j_password")
Address = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^https?://[^\s/]\S*$")]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
IndicatorCode = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9._]+$")]
FIRST_GDELT_MONTH = "2013-04"


def gdelt_month(month: str) -> str:
    """The month itself, if GDELT has daily exports of it."""
    if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
        raise ValueError("write the month as in 2022-01")
    if not FIRST_GDELT_MONTH <= month <= f"{datetime.now(UTC):%Y-%m}":
        raise ValueError(f"GDELT's daily exports run from {FIRST_GDELT_MONTH} to the present")
    return month


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WESTPHALIA_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("westphalia", appauthor=False))
    cache: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("westphalia", appauthor=False))
    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr = SecretStr("")
    neo4j_database: str | None = None
    neo4j_heap: str = Field("1g", pattern=r"^\d+[mg]$")
    folder: Folder | None = None
    download: bool = False
    mirror: str | None = None
    addresses: dict[str, Address | dict[str, Address]] = Field(default_factory=dict)
    download_timeout: float = Field(60, gt=0)
    check_sizes: bool = True
    simulated: bool = False
    alliances: Literal["atop", "cow"] = "atop"
    indicators: tuple[IndicatorCode, ...] = tuple(DEFAULT_SERIES)
    gdelt_since: Annotated[str, AfterValidator(gdelt_month)] | None = None
    csv: bool = False
    publish_to: SecretStr | None = None
    postgres_schema: str = Field("westphalia", pattern=r"^[a-z_][a-z0-9_]{0,62}$")
    dask_scheduler: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    analyses: dict[str, dict[str, Any]] = Field(default_factory=dict)
    networks: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)

    @property
    def exports(self) -> Path:
        return self.home / "exports"

    @property
    def asks_publishers(self) -> bool:
        """For every file, or for those that the folder lacks."""
        return self.folder is None or self.download

    @property
    def files_come_from(self) -> str:
        if self.folder is None:
            return "the publishers"
        return f"{self.folder}, and the rest from the publishers" if self.download else str(self.folder)

    def network_exports(self, network: str = "") -> Path:
        return self.exports / "networks" / network

    def model_file(self, analysis: str) -> Path:
        return self.home / "models" / f"{analysis}.model"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The constructor's arguments are the files' values, which the environment overrides.
        return env_settings, init_settings


@dataclass(frozen=True)
class Origin:
    """Where a setting came from."""

    name: str
    """With dots for nested tables, as in `analyses.topology.cloud`."""
    value: Any
    """Without any secret."""
    origin: str
    """A variable's name, or a file's path."""


def load_settings(home: str | os.PathLike[str] | None = None, **options: Any) -> Settings:
    """The settings in force."""
    try:
        folder = Path(home).expanduser().resolve() if home else Settings(**_read_toml(Path(FILE))).home
        written: dict[str, Any] = reduce(_overlaid, _files(folder, options.get("neo4j_uri")).values(), {})
        return Settings(**written).model_copy(update=_apart(folder) | options | {"home": folder})
    except ValidationError as error:
        raise invalid_settings(error) from None
    except SettingsError as error:
        raise WestphaliaError(f"A WESTPHALIA_ variable that holds a list must be JSON: {error}.") from None


def origins(settings: Settings) -> list[Origin]:
    """Each setting that a variable or a file gives, with the one that won."""
    layers = _files(settings.home, settings.neo4j_uri)
    places = {keys: str(path) for path, layer in layers.items() for keys, _ in _leaves(layer)}
    for keys, _ in _leaves(EnvSettingsSource(Settings)()):
        variable = f"WESTPHALIA_{'__'.join(keys)}".upper()
        places[keys] = variable if variable in map(str.upper, os.environ) else f"WESTPHALIA_{keys[0].upper()}"
    in_force = settings.model_dump(mode="json", exclude={"home", *_apart(settings.home)})
    return [
        Origin(name=".".join(keys), value=without_secrets(value) if isinstance(value, str) else value, origin=place)
        for keys, value in _leaves(in_force)
        if value is not None and (place := places.get(keys))
    ]


def without_secrets(address: str) -> str:
    """An address that the user gave may hold a login before its host, or a token in its query."""
    return re.sub(r"\?.*", "?***", re.sub(r"://.*@", "://***@", address))


def remember(home: Path, **options: Any) -> None:
    """Keep options for later commands in this home, unless a variable or the file says otherwise."""
    write_if_changed(home / REMEMBERED, json.dumps(_remembered(home) | options, default=str).encode())


def invalid_settings(error: ValidationError, *section: str) -> WestphaliaError:
    """Names each bad setting without its value, which may be a password."""
    faults = (
        f"{'.'.join(map(str, (*section, *fault['loc'])))}: "
        + ("there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors()
    )
    return WestphaliaError(f"Bad settings. {'; '.join(faults)}.")


def _files(home: Path, server: str | None) -> dict[Path, dict[str, Any]]:
    """Each file's settings, the weakest first. A file that names a server gives its login to no other.

    `server` is the one in force, if an option has settled that.
    """
    at_home, here = _read_toml(home / FILE), _read_toml(Path(FILE))
    if "neo4j_uri" in at_home and here.get("neo4j_uri") not in (None, at_home["neo4j_uri"]):
        at_home.pop("neo4j_database", None)
    server = server or EnvSettingsSource(Settings)().get("neo4j_uri") or (at_home | here).get("neo4j_uri")
    for layer in (at_home, here):
        if layer.get("neo4j_uri", server) != server:
            for name in _LOGIN:
                layer.pop(name, None)
    return {home / REMEMBERED: _remembered(home), home / FILE: at_home, Path.cwd() / FILE: here}


def _overlaid(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for name, value in above.items():
        both_tables = isinstance(value, dict) and isinstance(below.get(name), dict)
        merged[name] = _overlaid(below[name], value) if both_tables else value
    return merged


def _leaves(table: Mapping[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, *above, name)
        else:
            yield (*above, name), value


def _apart(home: Path) -> dict[str, Any]:
    """The simulated world is never read from the user's real servers or the publishers, nor written to them."""
    return {"neo4j_uri": None, "publish_to": None, "download": False} if _remembered(home).get("simulated") else {}


def _remembered(home: Path) -> dict[str, Any]:
    path = home / REMEMBERED
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise WestphaliaError(f"{path.resolve()} is not valid TOML: {error}") from None
