"""Small pieces of SVG, and the layout of text whose width can only be estimated."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

FONT_SIZE = 13
LINE = 15


def tag(name: str, inside: str = "", **attributes: object) -> str:
    """`class_` and `stroke_width` become `class` and `stroke-width`. `inside` is markup."""
    shown = {key: f"{value:.1f}" if isinstance(value, float) else str(value) for key, value in attributes.items()}
    listed = "".join(f' {key.strip("_").replace("_", "-")}="{_escape(value)}"' for key, value in shown.items())
    return f"<{name}{listed}>{inside}</{name}>"


def text(words: str, x: float, y: float, anchor: str = "middle", **attributes: object) -> str:
    return tag("text", _escape(words), x=x, y=y, text_anchor=anchor, **attributes)


def stroke(path: str, **attributes: object) -> str:
    return tag("path", "", d=path, **{"fill": "none", "stroke": "currentColor", **attributes})


def width_of(words: str) -> float:
    """On the generous side, for the usual sans-serif fonts."""
    return FONT_SIZE * sum(_ems(letter) for letter in words)


def wrap(words: str, width: float) -> list[str]:
    """Lines no wider than `width`, broken at spaces where there are any."""
    lines = [""]
    for letter in " ".join(words.split()):
        lines[-1] += letter
        if width_of(lines[-1]) > width:
            head, space, tail = lines[-1].rpartition(" ")
            lines[-1:] = [head, tail] if space else [tail[:-1], tail[-1]]
    return lines


def spaced(labels: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
    """Each centred (x, label) that has room beside those before it."""
    kept: list[tuple[float, str]] = []
    for x, label in labels:
        if all(abs(x - at) > (width_of(label) + width_of(other)) / 2 + 4 for at, other in kept):
            kept.append((x, label))
    return kept


@cache
def _ems(letter: str) -> float:
    if letter in "mwMW%@—" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter in " .,:;ijltf()/'":
        return 0.34
    return 0.58 if letter.isascii() and not letter.isupper() else 0.75


def _escape(words: str) -> str:
    return html.escape(re.sub(r"[\x00-\x1f]", " ", words))  # XML allows no control characters
