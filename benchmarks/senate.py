"""Every method on the Senate, as docs/senate.md runs them, from the two tables in `DOWNLOADS/../data/senate`."""

import contextlib
import re
import sys
import time
from pathlib import Path

from measure import header, row

PAGE = Path(__file__).parents[1] / "docs/senate.md"
TARGET = 300


def main(senate: Path) -> None:
    scope: dict[str, object] = {}
    first, *others = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    times = {}
    with contextlib.chdir(senate):
        for code in (first, *(line for block in others for line in block.splitlines() if line)):
            started = time.process_time()
            exec(code, scope)
            times[code] = time.process_time() - started
    header()
    by_method = {match[2]: (match[1], code) for code in times if (match := re.match(r"(\w+) = methods\.(\w+)", code))}
    for method, (_, code) in by_method.items():
        row(f"`{method}`, processor time", times[code], None, "reading the tables", times[first])
    row("All of them", sum(times.values()), TARGET, "the same", times[first])
    for name, _ in by_method.values():
        print(f"\n{name}: {scope[name].summary}")  # type: ignore[attr-defined]
    print("\n", scope["correlation"], "\n", scope["by_party"])


if __name__ == "__main__":
    main(Path(sys.argv[1]).parent / "data/senate")
