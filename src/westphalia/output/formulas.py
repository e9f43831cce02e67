"""Text that a spreadsheet would run as a formula, when it comes from a CSV file."""

import re

FORMULA = r"^([=+@\t\r-])"


def inert(text: str) -> str:
    """With an apostrophe first, if it starts like a formula."""
    return re.sub(FORMULA, r"'\1", text)


def as_it_was(cell: str) -> str:
    """A cell of one of our CSV files, without the apostrophe that made it inert."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA, cell[1:]) else cell
