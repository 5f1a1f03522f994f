"""The font of every figure and document: Arimo, which is shipped, and whose letters are as wide as Arial's."""

import json
from base64 import b64encode
from functools import cache

from diabcore.paths import ASSETS

FONT = "Arimo, Arial, Helvetica, sans-serif"
FOLDER = ASSETS / "fonts"
WEIGHTS = {"Regular": 400, "Bold": 700}
PARTS = {  # Western European letters and signs, then other Latin, Greek and Cyrillic
    "western": [range(0x20, 0x100), *(range(code, code + 1) for code in map(ord, "μχ–—‘’“”†‡•…′−≤≥"))],
    "more": [range(0x100, 0x180), range(0x218, 0x21C), range(0x384, 0x460), range(0x490, 0x492), range(0x1EA0, 0x1EFA)],
}


def ems(letter: str) -> float:
    """The width in the wider weight, as a page may embolden a label. A letter that Arimo lacks gets ample room."""
    return _widths().get(letter, 1.25 if ord(letter) > 0xFFFF else 1.0 if letter.isprintable() else 0.0)


def served_faces(address: str) -> str:
    """CSS for a page whose server has FOLDER at `address`."""
    return "".join(_face(weight, part, f"{address}/{_file(weight, part)}") for part in PARTS for weight in WEIGHTS)


def embedded_faces(text: str | None = None) -> str:
    """CSS that holds the font itself: all of it, or as much as `text` needs."""
    others = {ord(letter) for letter in text or ""}.difference(*PARTS["western"])
    needs_more = text is None or any(others.intersection(codes) for codes in PARTS["more"])
    return _embedded("western") + (_embedded("more") if needs_more else "")


def with_font(svg: str) -> str:
    """An SVG file that looks the same wherever a browser opens it."""
    drawing, end, rest = svg.rpartition("</svg>")
    return f"{drawing}<style>{embedded_faces(svg)}</style>{end}{rest}"


@cache
def _widths() -> dict[str, float]:
    return json.loads((FOLDER / "widths.json").read_bytes())


@cache
def _embedded(part: str) -> str:
    contents = {weight: b64encode((FOLDER / _file(weight, part)).read_bytes()).decode() for weight in WEIGHTS}
    return "".join(_face(weight, part, f"data:font/woff2;base64,{content}") for weight, content in contents.items())


def _file(weight: str, part: str) -> str:
    return f"Arimo-{weight}-{part}.woff2"


def _face(weight: str, part: str, url: str) -> str:
    covered = ",".join(f"U+{codes[0]:X}-{codes[-1]:X}" for codes in PARTS[part])
    face = f"font-family:Arimo;font-weight:{WEIGHTS[weight]};src:url({url});unicode-range:{covered}"
    return f"@font-face{{{face};font-display:swap}}"  # or a long report is blank until it has loaded
