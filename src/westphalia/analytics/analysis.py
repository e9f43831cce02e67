"""How an analysis is declared, and what running it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from westphalia import source_code
from westphalia.output.findings import Verdict
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.variables import Declarations
from westphalia.states.years import Years

if TYPE_CHECKING:
    import altair as alt


class Options(BaseModel):
    """An analysis's settings, which users give under `[analyses.<name>]`."""

    model_config = ConfigDict(extra="forbid", frozen=True)


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Result:
    summary: str
    """The result in detail, in plain sentences, with any score beside its baseline."""
    metrics: Mapping[str, Any] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    """For the graph."""
    exports: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    figures: Mapping[str, "alt.TopLevelMixin"] = field(default_factory=dict)
    years: Years | None = None
    """Those of a yearly result."""
    model: bytes | None = None
    """For `Analysis.reuse`."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Exports that are neither CSV nor figures."""
    shown: Sequence[pd.DataFrame] = ()
    """For the terminal."""
    finding: str = field(default="", kw_only=True)
    """The answer to the analysis's question, in one short line. By default the first sentence of the summary."""
    verdict: Verdict | None = field(default=None, kw_only=True)
    """How it fares against its baseline, if it has one."""


@dataclass(frozen=True)
class SavedModel:
    reads: Reads
    apply: Callable[[History, Years], pd.DataFrame]


@dataclass(frozen=True)
class Analysis(Declarations, Generic[OptionsT]):
    """Declaring one must import no heavy library: that belongs inside `run`, which an idle refresh never calls."""

    name: str
    options: type[OptionsT]
    reads: Callable[[OptionsT], Reads]
    run: Callable[[History, OptionsT, int], Result]
    """Takes what `reads` asked for, the options and a seed. `StateNetwork` makes a temporal network of the first."""
    descriptive: bool
    """It is fitted on all years at once, so its result must not feed a forecast."""
    captions: Mapping[str, str] = field(default_factory=dict)
    """For the report: a plain sentence on each figure and on what to compare it with."""
    optional: tuple[str, ...] = ()
    """Families of sources of which one loaded member is enough."""
    dispensable: tuple[str, ...] = ()
    """Sources that it uses as far as they are loaded, and whose failure does not stop it."""
    reuse: Callable[[bytes], SavedModel] | None = None
    """Opens the `model` of an earlier result."""
    news: Callable[[Result, Mapping[str, pa.Table]], pd.DataFrame] | None = None
    """What a refresh announces of a result, given its `elements` as the graph held them before."""
    title: str = field(default="", kw_only=True)
    """A few plain words. By default its name."""
    question: str = field(default="", kw_only=True)
    """The research question that its `finding` answers."""

    @cached_property
    def version(self) -> int:
        """A hash of the module that declares its options, with all of ours that this imports. A stored result is
        computed again when it changes."""
        return int(source_code.hash_with_imports(self.options.__module__)[:12], 16)
