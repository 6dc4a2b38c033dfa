"""A report: prose, tables and figures in one self-contained HTML file."""

import base64
import io
import numbers
from collections.abc import Iterable, Sequence
from html import escape

from matplotlib.figure import Figure

from sidestep.core.files import AnyPath, write_text
from sidestep.render.markup import element, page


class Report:
    """Each method appends a part. All text is escaped, so none of it can become markup."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._parts = [element("h1", title)]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(element(f"h{level}", text))

    def text(self, paragraph: str) -> None:
        self._parts.append(element("p", paragraph))

    def command(self, command: str) -> None:
        self._parts.append(f"<pre>{element('code', command)}</pre>")

    def table(self, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        """Fractions show four significant digits, and None a dash."""
        head = "".join(element("th", name) for name in header)
        body = "\n".join(
            "<tr>" + "".join(element("td", _cell_text(value)) for value in row) + "</tr>"
            for row in rows
        )
        self._parts.append(f'<div class="wide"><table>\n<tr>{head}</tr>\n{body}\n</table></div>')

    def figure(self, figure: Figure, caption: str) -> None:
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi="figure")
        source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
        image = f'<img src="{source}" alt="{escape(caption)}">'
        self._parts.append(f"<figure>{image}{element('figcaption', caption)}</figure>")

    def html(self) -> str:
        return page(self._title, "report.css", "\n".join(self._parts))

    def save(self, path: AnyPath) -> None:
        write_text(path, self.html())


def _cell_text(value: object) -> str:
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return format(float(value), ",.0f" if abs(float(value)) >= 1000 else ".4g")
    return "\N{EN DASH}" if value is None else str(value)
