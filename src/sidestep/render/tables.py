"""CSV files in which text stays text when a spreadsheet opens them."""

import codecs
import csv
from collections.abc import Iterable, Sequence

from sidestep.core.files import AnyPath, atomic_write


def csv_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def write_csv(path: AnyPath, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 atomically, a row at a time. None leaves its cell empty."""
    with atomic_write(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(map(csv_cell, header))
        writer.writerows(map(csv_cell, row) for row in rows)
