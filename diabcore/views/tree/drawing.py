"""The tree as a Graphviz drawing."""

import html
import os
import re
import sys
import textwrap
import threading
from collections.abc import Sequence
from functools import cache
from types import ModuleType

import graphviz
from plotly.colors import find_intermediate_color, hex_to_rgb

from diabcore.data.meaning.variable import Variables, label_of
from diabcore.errors import InputError
from diabcore.formatting import count, p_value, percent
from diabcore.models.cart.tree import Evidence, Fork, Node, PathStep, Tree
from diabcore.terminal import libraries_silenced
from diabcore.views.direction import in_order
from diabcore.views.font import FOLDER, FONT, with_font
from diabcore.views.style import BLUE, INK

MOST_NODES = 255  # deeper levels than fit in this many are not drawn
_PALEST, _DEEPEST, _LINE, _FAINT = "#FFFAF3", "#EE8A45", "#5F6B77", "#B9C0C7"
_FONT = {"fontname": "Arial", "fontsize": "10", "fontcolor": INK}
_WRAP, _MOST_LINES = 24, 5
_drawing = threading.Lock()  # Graphviz runs in this process and keeps global state


def tree_dot(
    tree: Tree,
    variables: Variables,
    path: Sequence[PathStep] = (),
    tests: bool = True,
    sideways: bool = False,
    top: int = 1,
    levels: int | None = None,
) -> str:
    """Node k has the SVG id `node-k`. A patient's `path` stands out; `tests` shows each split's p-values.

    `sideways` grows it from left to right, which keeps a wide tree legible on a printed page. With `levels`,
    only the node `top` and that many levels below it are drawn.
    """
    graph = graphviz.Digraph(
        "tree",
        graph_attr={
            "rankdir": "LR" if sideways else "TB",
            "nodesep": "0.1",
            "ranksep": "0.1",
            "ordering": "out",
            "splines": "line",
        },
        node_attr={**_FONT, "shape": "box", "style": "filled,rounded", "margin": "0.06,0.04", "color": _LINE},
        edge_attr={"arrowhead": "none", "color": _LINE},
    )
    walked = {1, *(step.child for step in path)} if path else set()
    too_deep = tree.nodes[MOST_NODES].depth if len(tree.nodes) > MOST_NODES else None
    if levels is not None:
        too_deep = tree.node(top).depth + levels + 1
    highest = max(min(2 * tree.node(1).rate.value, 1), *(node.rate.value for node in tree.nodes)) or 1
    for node in tree.nodes:
        if node.depth == too_deep:
            break
        if not bin(node.id).startswith(bin(top)):  # an id's bits spell the way to it
            continue
        emphasis = {"color": BLUE, "penwidth": "3"} if node.id in walked else {"color": _FAINT} if path else {}
        graph.node(
            f"n{node.id}",
            _node_label(node, variables, tests, cut_short=node.depth + 1 == too_deep),
            id=f"node-{node.id}",
            fillcolor=_shade(node.rate.value / highest),
            **{"class": "pickable"},
            **emphasis,
        )
        if node.id > top:
            branch = tree.turns(node.id)[-1][0].branch(node.id % 2, variables)
            # The branch's words are a node of their own, which centres them over the child.
            words = {"shape": "plain", "style": "solid", "class": "branch"}
            graph.node(f"b{node.id}", f"<<b>{_text(branch)}</b>>", fontsize="12", **words)
            leaves, enters = "ew" if sideways else "sn"
            graph.edge(f"n{node.id // 2}:{leaves}", f"b{node.id}:{enters}", minlen="3", **emphasis)
            graph.edge(f"b{node.id}", f"n{node.id}", weight="100", **emphasis)
    return graph.source


def render(dot: str, format: str) -> bytes:
    """A file: `svg`, `png` (at print resolution) or `pdf`."""
    return with_font(inline_svg(dot)).encode() if format == "svg" else _draw(dot, format)


def inline_svg(dot: str) -> str:
    """To stand inside HTML, which supplies the font."""
    svg = _draw(dot, "svg").decode()
    shared = f'<svg font-family="{FONT}" text-rendering="geometricPrecision"'
    return shared + re.sub(' font-family="[^"]*"', "", svg.partition("<svg")[2])


def _draw(dot: str, format: str) -> bytes:
    with _drawing:
        try:
            import pygraphviz
        except ImportError:
            raise InputError(
                "Graphviz could not be loaded to draw the tree. On Linux it needs the glib, X11, Xext, "
                "Xrender and expat libraries: "
                "apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1"
            ) from None
        if sys.platform not in ("win32", "darwin"):  # which have Arial
            _load_fonts(pygraphviz)
        graph = pygraphviz.AGraph(string=in_order(dot))
        if format == "png":
            graph.graph_attr.update(dpi="300", size="30,30")
        return graph.draw(format=format, prog="dot")


@cache
def _load_fonts(pygraphviz: ModuleType) -> None:
    """Fontconfig reads its settings for the first drawing, and complains of any that are newer than itself."""
    ours = {"FONTCONFIG_FILE": str(FOLDER / "fonts.conf"), "XDG_DATA_HOME": str(FOLDER.parent)}
    theirs = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        with libraries_silenced():
            pygraphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
    finally:  # a browser that we start must not inherit them
        for name in ours:
            del os.environ[name]
        os.environ.update(theirs)


def _tests(evidence: Evidence) -> str:
    raw = p_value(evidence.p_value)
    sign = "" if raw.startswith("<") else "="
    return f"p{'′' if evidence.exact else ''}{sign}{raw}, adj. {p_value(evidence.p_adjusted)}"


def _shade(share: float) -> str:
    rgb = find_intermediate_color(hex_to_rgb(_PALEST), hex_to_rgb(_DEEPEST), share)
    return "#" + "".join(f"{round(part):02X}" for part in rgb)


def _text(text: str) -> str:
    """Wrapped, and safe from Graphviz's tags, entities and backslash codes."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    lines = textwrap.wrap(printable, _WRAP, max_lines=_MOST_LINES, placeholder=" …")
    return "<br/>".join(html.escape(line, quote=False).replace("\\", "\\\\") for line in lines) or " "


def _row(text: str, size: int) -> str:
    return f'<tr><td colspan="5"><font point-size="{size}">{text}</font></td></tr>'


def _class_row(name: str, patients: int, share: str) -> str:
    then = '</td><td width="7"></td><td align="right">'  # a gap, so that 18 and 9.4% never read as 189.4%
    return f'<tr><td align="left">{name}{then}{count(patients)}{then}{share}</td></tr>'


def _node_label(node: Node, variables: Variables, tests: bool, cut_short: bool) -> str:
    rate = f'<font point-size="14"><b>{_text(percent(node.rate.value))}</b></font>'
    rows = [
        _row(f"Node {node.id} · n = {count(node.n)}", 10),
        _class_row("Event", node.events, rate),
        _class_row("No event", node.n - node.events - node.censored, _text(percent(1 - node.rate.value))),
    ]
    if node.censored:
        rows.append(_class_row("Censored", node.censored, ""))
    if node.fork:
        rows += ["<hr/>", *_fork_rows(node.fork, variables, tests)]
        rows += [_row("(branch not drawn)", 9)] if cut_short else []
    return f'<<table border="0" cellspacing="0" cellpadding="1">{"".join(rows)}</table>>'


def _fork_rows(fork: Fork, variables: Variables, tests: bool) -> list[str]:
    rows = [_row(f"<b>{_text(label_of(fork.split.column, variables))}</b>", 12)]
    if fork.by_hand:
        rows.append(_row("split by hand", 9))
    if tests:
        rows.append(_row(f"Improvement {fork.evidence.improvement:.4f}", 9))
        rows.append(_row(html.escape(_tests(fork.evidence)), 9))
    return rows
