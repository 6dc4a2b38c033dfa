"""HTML pages that need no other file and no network."""

import base64
import gzip
import io
import json
from collections.abc import Iterable
from html import escape
from importlib import resources
from typing import Any


def asset(name: str) -> str:
    """The text of a file in `assets/`."""
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def element(tag: str, text: object, css_class: str = "") -> str:
    opening = f'{tag} class="{css_class}"' if css_class else tag
    return f"<{opening}>{escape(str(text))}</{tag}>"


def page(title: str, stylesheet: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{element("title", title)}
<style>
{asset(stylesheet)}</style>
</head>
<body>
{body}
</body>
</html>
"""


def packed_page(title: str, layout: str, scripts: Iterable[str], lines: Iterable[Any]) -> str:
    """A player. Names travel inside its packed data, and scripts only ever show them as text."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=5, mtime=0) as stream:
        for line in lines:
            stream.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
    code = "\n".join(map(asset, ("data.js", *scripts)))
    body = f"""{asset(layout)}
<script id="data" type="application/gzip">{base64.b64encode(packed.getvalue()).decode()}</script>
<script type="module">
{code}</script>"""
    title = title.encode(errors="replace").decode()  # a file's name may hold stray bytes
    return page(title, "player.css", body)
