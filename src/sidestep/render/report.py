"""A report: prose, tables and figures in one self-contained HTML file."""

import base64
import io
import numbers
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

from matplotlib.figure import Figure

from sidestep.core.files import AnyPath, atomic_write, write_text
from sidestep.render.markup import element, page
from sidestep.render.tables import write_csv

REPORT = "report.html"


class Marked(NamedTuple):
    """A table's cell that stands out. Each mark has its look in `report.css`."""

    text: str
    mark: Literal["best", "better", "worse"]


class Report:
    """Each method appends a part. All text is escaped, so none of it can become markup."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._parts = [element("h1", title)]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(element(f"h{level}", text))

    def text(self, paragraph: str) -> None:
        self._parts.append(element("p", paragraph))

    def finding(self, paragraph: str) -> None:
        """A conclusion, set off from the text round it."""
        self._parts.append(element("p", paragraph, "finding"))

    def command(self, command: str) -> None:
        self._parts.append(f"<pre>{element('code', command)}</pre>")

    def table(self, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        """Fractions show four significant digits, and None a dash."""
        head = "".join(element("th", name) for name in header)
        body = "\n".join("<tr>" + "".join(_cell(value) for value in row) + "</tr>" for row in rows)
        self._parts.append(f'<div class="wide"><table>\n<tr>{head}</tr>\n{body}\n</table></div>')

    def figure(self, figure: Figure, caption: str, copy: Path | None = None) -> None:
        """`copy` is a PNG file to write it to as well."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi="figure")
        if copy:
            with atomic_write(copy) as file:
                file.write(png.getvalue())
        source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
        image = f'<img src="{source}" alt="{escape(caption)}">'
        self._parts.append(f"<figure>{image}{element('figcaption', caption)}</figure>")

    def html(self) -> str:
        return page(self._title, "report.css", "\n".join(self._parts))

    def save(self, path: AnyPath) -> None:
        write_text(path, self.html())


class FolderReport(Report):
    """A report whose figures and data are also files beside it."""

    def __init__(self, title: str, folder: Path) -> None:
        super().__init__(title)
        self.folder = folder

    def figure_file(self, name: str, figure: Figure, caption: str) -> None:
        self.figure(figure, caption, self.folder / f"{name}.png")

    def data_file(self, name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        write_csv(self.folder / f"{name}.csv", header, rows)


def _cell(value: object) -> str:
    if isinstance(value, Marked):
        return element("td", *value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        value = format(float(value), ",.0f" if abs(float(value)) >= 1000 else ".4g")
    return element("td", "\N{EN DASH}" if value is None else value)
