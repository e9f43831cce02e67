"""Numbers, probabilities and lists in sentences."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 row" and "1,024 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[object], most: int = 10) -> str:
    """The first few items, and how many more there are."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def percent(probability: float) -> str:
    """A probability as people read it. No forecast is certain, so it is never 100%, nor 0%.

    Example:
        >>> [percent(probability) for probability in (0, 0.042, 0.374, 1)]
        ['<0.1%', '4.2%', '37%', '>99%']
    """
    if probability < 0.001:
        return "<0.1%"
    if probability >= 0.99:
        return ">99%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"


def spaced(name: str) -> str:
    """A variable's name within a sentence, as in "share agreed"."""
    return name.replace("_", " ")


def heading(name: str) -> str:
    """A name or a phrase as a label, as in "Share agreed". Other capitals stay."""
    return name[:1].upper() + spaced(name[1:])


def clipped(text: str, length: int) -> str:
    """On one line of at most so many characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"
