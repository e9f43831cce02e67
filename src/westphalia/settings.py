"""Settings: options first, then `WESTPHALIA_*` variables, `westphalia.toml`, and what earlier options left."""

import json
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, Field, SecretStr, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from westphalia.core.errors import WestphaliaError
from westphalia.core.schema import INDICATOR_COLUMNS
from westphalia.files import write_if_changed

REMEMBERED = "remembered.json"
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
IndicatorCode = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9._]+$")]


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
    mirror: str | None = None
    download_timeout: float = Field(60, gt=0)
    check_sizes: bool = True
    simulated: bool = False
    alliances: Literal["atop", "cow"] = "atop"
    indicators: tuple[IndicatorCode, ...] = tuple(INDICATOR_COLUMNS)
    csv: bool = False
    publish_to: SecretStr | None = None
    postgres_schema: str = Field("westphalia", pattern=r"^[a-z_][a-z0-9_]{0,62}$")
    dask_scheduler: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    analyses: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @property
    def exports(self) -> Path:
        return self.home / "exports"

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


def load_settings(home: str | os.PathLike[str] | None = None, **options: Any) -> Settings:
    """The settings in force. `westphalia.toml` is the current folder's, or else the home's."""
    options |= {"home": Path(home).expanduser().resolve()} if home else {}
    try:
        here = _read_toml(Path("westphalia.toml"))
        folder = options.get("home") or Settings(**here).home
        written = here or _read_toml(folder / "westphalia.toml")
        # The simulated world is never read from the user's real servers, nor written to them.
        apart = {"neo4j_uri": None, "publish_to": None} if _remembered(folder).get("simulated") else {}
        return Settings(**_remembered(folder) | written).model_copy(update=apart | options | {"home": folder})
    except ValidationError as error:
        raise invalid_settings(error) from None
    except SettingsError as error:
        raise WestphaliaError(f"A WESTPHALIA_ variable that holds a list must be JSON: {error}.") from None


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


def _remembered(home: Path) -> dict[str, Any]:
    path = home / REMEMBERED
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise WestphaliaError(f"{path.resolve()} is not valid TOML: {error}") from None
