"""Small pieces of SVG, and the layout of their text."""

import html
import re
from collections.abc import Iterable

from diabcore.views.direction import in_order
from diabcore.views.font import FONT, ems
from diabcore.views.style import INK

FONT_SIZE = 13
LINE = 15


def tag(name: str, inside: str = "", **attributes: object) -> str:
    """`class_` and `stroke_width` become `class` and `stroke-width`. `inside` is markup."""
    shown = {key: f"{value:.1f}" if isinstance(value, float) else str(value) for key, value in attributes.items()}
    listed = "".join(f' {key.strip("_").replace("_", "-")}="{_escape(value)}"' for key, value in shown.items())
    return f"<{name}{listed}>{inside}</{name}>"


def picture(inside: str, width: float, height: float, label: str, role: str = "img") -> str:
    """A whole drawing in the house font and ink. A page may give it another `color`."""
    return tag(
        "svg",
        inside,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        font_family=FONT,
        font_size=FONT_SIZE,
        text_rendering="geometricPrecision",  # or a browser rounds each letter's width
        fill="currentColor",
        color=INK,
        role=role,
        aria_label=label,
    )


def text(words: str, x: float, y: float, anchor: str = "middle", **attributes: object) -> str:
    return tag("text", _escape(in_order(words)), x=x, y=y, text_anchor=anchor, **attributes)


def stroke(path: str, **attributes: object) -> str:
    return tag("path", "", d=path, **{"fill": "none", "stroke": "currentColor", **attributes})


def width_of(words: str) -> float:
    return FONT_SIZE * sum(map(ems, words))


def wrap(words: str, width: float) -> list[str]:
    """Lines no wider than `width`, broken at spaces where there are any."""
    lines = [""]
    for letter in " ".join(words.split()):
        lines[-1] += letter
        if width_of(lines[-1]) > width:
            head, space, tail = lines[-1].rpartition(" ")
            lines[-1:] = [head, tail] if space else [tail[:-1], tail[-1]]
    return lines


def centre_of(label: str, x: float, width: float) -> float:
    """As near to `x` as keeps the label inside a drawing of that width."""
    half = width_of(label) / 2 + 1
    return float(min(max(x, half), width - half))


def spaced(labels: Iterable[tuple[float, str]], width: float) -> list[tuple[float, str]]:
    """Each centred (x, label) that has room beside those before it."""
    kept: list[tuple[float, str]] = []
    taken: list[tuple[float, float]] = []  # centres and half widths
    for x, label in labels:
        centre, half = centre_of(label, x, width), width_of(label) / 2 + 2
        if all(abs(centre - other) > half + its_half for other, its_half in taken):
            kept.append((x, label))
            taken.append((centre, half))
    return kept


def _escape(words: str) -> str:
    return html.escape(re.sub(r"[\x00-\x1f]", " ", words))  # XML allows no control characters
