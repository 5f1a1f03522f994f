"""Blocks as one HTML file that prints on A4 with no type under 7 pt, and as a workbook."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import TargetModel
from diabcore.data.meaning.variable import Variables
from diabcore.models.cart.tree import Tree
from diabcore.views.markup import render
from diabcore.views.patient.axes import Layout
from diabcore.views.patient.nomogram import nomogram_in_parts
from diabcore.views.report.blocks import Block, Heading, Picture
from diabcore.views.sheet import Sheet
from diabcore.views.spreadsheet import workbook_bytes
from diabcore.views.style import CONFIG
from diabcore.views.tree.drawing import inline_svg, tree_dot

_WIDTH, _HEIGHT = 678, 900  # pixels: A4 between its margins, less room for a heading and a caption
_SHRINK = 0.8  # a drawing is made for a screen; this takes its smallest type, 9 pt, to 7.2
_PANELS_IN_A_ROW = 3
_TREE_LEVELS, _MOST_TREE_PARTS = 4, 24
_GRAPHVIZ_SIZE = re.compile(r'width="([\d.]+)pt" height="([\d.]+)pt"')


def report_html(title: str, subtitle: str, blocks: Sequence[Block]) -> str:
    return render(
        "report.html",
        title=title,
        subtitle=subtitle,
        blocks=[(type(block).__name__, block) for block in _worth_showing(blocks)],
        markup_of=_markup,
        plotly=get_plotlyjs(),
    )


def tables_workbook(blocks: Sequence[Block]) -> bytes:
    sheets, section = [], ""
    for block in _worth_showing(blocks):
        if isinstance(block, Heading) and block.level == 2:
            section = block.text
        elif isinstance(block, Sheet):
            sheets.append((section, block))
    return workbook_bytes(sheets)


def graph_svg(dot: str) -> str:
    """At its size in print; empty if a page cannot hold it."""
    svg = inline_svg(dot)
    width, height = (float(points) * 4 / 3 * _SHRINK for points in _GRAPHVIZ_SIZE.findall(svg)[0])
    if width > _WIDTH or height > _HEIGHT:
        return ""
    return _GRAPHVIZ_SIZE.sub(f'width="{width:.0f}" height="{height:.0f}"', svg, count=1)


def tree_parts(tree: Tree, variables: Variables) -> dict[int, str]:
    """Drawings by their top node: as much of the tree as a page holds, then the branches that were cut off."""
    parts: dict[int, str] = {}
    waiting = [1] if tree.forks else []
    while waiting and len(parts) < _MOST_TREE_PARTS:
        top = waiting.pop(0)
        for levels, sideways in ((each, turned) for each in range(_TREE_LEVELS, 0, -1) for turned in (False, True)):
            if svg := graph_svg(tree_dot(tree, variables, tests=False, sideways=sideways, top=top, levels=levels)):
                parts[top] = svg
                waiting += [node for node in tree.forks if node >> levels == top]
                break
    return parts


def nomogram_parts(model: TargetModel, measures: Mapping[str, Measure]) -> list[str]:
    width = round(_WIDTH / _SHRINK)
    return nomogram_in_parts(model, measures, Layout(width, 220.0, width - 24.0, False), _HEIGHT / _SHRINK)


def _worth_showing(blocks: Iterable[Block]) -> Iterator[Block]:
    """A chart with too many rows for a page is left to the table that goes with it."""
    for block in blocks:
        if isinstance(block, Picture):
            charts = [] if isinstance(block.drawing, str) else block.drawing
            if block.drawing and all(chart.layout.height * _SHRINK <= _HEIGHT for chart in charts):
                yield block
        elif len(block.frame) if isinstance(block, Sheet) else block:
            yield block


def _markup(picture: Picture, place: int) -> str:
    if isinstance(picture.drawing, str):
        return picture.drawing
    width = _WIDTH // min(len(picture.drawing), _PANELS_IN_A_ROW)
    return "".join(_chart(chart, width, f"figure-{place}-{i}") for i, chart in enumerate(picture.drawing))


def _chart(chart: go.Figure, width: int, name: str) -> str:
    drawn = chart.to_plotly_json()
    for trace in drawn["data"]:
        trace.pop("customdata", None)  # for hovering; a ROC curve's holds single patients' risks
    layout = drawn["layout"]
    height = layout["height"] * _SHRINK
    layout |= {"width": width, "height": height if width == _WIDTH else min(height, width), "font": {"size": 11}}
    for axis in ("xaxis", "yaxis"):
        layout["template"]["layout"][axis]["title"] = {"font": {"size": 11}, "standoff": 6}
    if width < _WIDTH:  # a legend inside a small panel would cover its curves
        layout["legend"] = {"font": {"size": 10}, "traceorder": "normal", "tracegroupgap": 0}
        layout.get("yaxis2", {}).pop("title", None)  # no room beside the spread of risks, which the caption names
    options = {"include_plotlyjs": False, "full_html": False, "validate": False}
    return plotly.io.to_html(drawn, config={**CONFIG, "staticPlot": True}, div_id=name, **options)
