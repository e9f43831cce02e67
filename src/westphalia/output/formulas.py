"""Text that a spreadsheet would run as a formula, when it comes from a CSV file."""

import re

FORMULA = r"^([=+@\t\r-])"


def inert(text: str) -> str:
    return re.sub(FORMULA, r"'\1", text)
