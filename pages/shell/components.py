"""Interactive SVG components, from `assets/components/`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from diabcore.paths import ASSETS


@cache
def _code(file_name: str) -> str | None:
    path = ASSETS / "components" / file_name
    return path.read_text(encoding="utf-8") if path.exists() else None


def show_picture(html: str, key: str, on_pick: Callable[[int], object] = lambda _: None) -> None:
    """Markup of ours, with users' text already escaped. A click on the element `member-k` hands k to `on_pick`."""

    def picked() -> None:
        if (place := st.session_state[key].get("picked")) is not None:
            on_pick(place)

    component("picture")(data={"html": html}, key=key, on_picked_change=picked)


def component(name: str, *shared: str) -> Callable[..., Any]:
    """Call the result as `st.components.v2.component` describes. Its script draws into `.root`.

    The `shared` scripts and styles go before its own.
    """
    js, css = ("".join(_code(f"{part}.{kind}") or "" for part in (*shared, name)) for kind in ("js", "css"))
    return st.components.v2.component(name, html='<div class="root"></div>', js=js, css=css or None)
