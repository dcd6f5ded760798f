"""Put a measured table into the manual, between ``<!-- name -->`` and ``<!-- end -->``."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def publish(page, name, table):
    path = DOCS / page
    pattern = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, found = pattern.subn(lambda _: table, path.read_text("utf-8"), count=1)
    if not found:
        raise LookupError(f"{page} has no place for {name}")
    path.write_text(text, "utf-8")
    print(table)
