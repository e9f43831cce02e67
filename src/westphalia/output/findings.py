"""What a result says at a glance: its question, its finding in one line, and how it fares against its baseline."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from westphalia.words import clipped

Verdict = Literal["model wins", "tie", "baseline wins"]
IN_WORDS: Mapping[Verdict, str] = {
    "model wins": "It beats the baseline.",
    "tie": "It ties with the baseline.",
    "baseline wins": "The baseline wins.",
}
LONGEST_FINDING = 100
"""Characters. A first sentence that stands in for a finding is cut to this."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A stored run as a reader meets it."""

    title: str
    question: str
    """Empty if the analysis states none."""
    finding: str
    verdict: Verdict | None
    """None if nothing could be set against a baseline."""
    detail: str

    @classmethod
    def of(cls, run: Mapping[str, Any]) -> Self:
        """From a `Run`, a `NetworkRun` or a `run.json`. A plug-in's, or an old one, may have only a summary."""
        return cls(
            title=run.get("title") or run["analysis"],
            question=run.get("question") or "",
            finding=run.get("finding") or clipped(sentences(run["summary"])[0], LONGEST_FINDING),
            verdict=run.get("verdict"),
            detail=run["summary"],
        )

    @property
    def line(self) -> str:
        """The finding, and whether the baseline wins."""
        return f"{self.finding} {IN_WORDS[self.verdict]}" if self.verdict else self.finding


def judge(gain: float, margin: float = 0) -> Verdict:
    """`gain` is by how much the model is better than its baseline. Within the `margin`, neither wins."""
    if abs(gain) <= margin:
        return "tie"
    return "model wins" if gain > 0 else "baseline wins"


def judge_as_shown(score: float, baseline: float, digits: int) -> Verdict | None:
    """Higher is better. Scores that read the same with so many decimals are a tie. A NaN decides nothing."""
    if math.isnan(score) or math.isnan(baseline):
        return None
    return judge(round(score, digits) - round(baseline, digits))


def sentences(text: str) -> list[str]:
    """At least one, which is empty for an empty text."""
    return re.split(r"(?<=[^A-Z][.?!])(?<!\bSt\.)\s+(?=[A-Z\d])|\n+", text.strip())
