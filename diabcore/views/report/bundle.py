"""The four files that an analysis leaves: report, workbook, model and study."""

from collections.abc import Iterator, Sequence

import plotly.io
from plotly.offline import get_plotlyjs

from diabcore.clinic.model_building import model_file
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.grid import Grid, scenario_grid
from diabcore.study.study_file import study_json
from diabcore.views.markup import render
from diabcore.views.report.contents import Block, Heading, Picture, contents
from diabcore.views.sheet import Sheet
from diabcore.views.spreadsheet import workbook_bytes
from diabcore.views.style import CONFIG

FILE_NAMES = ("report.html", "tables.xlsx", "model.json", "study.json")
_SUBTITLE = "Development and internal validation of prediction models, in the order of the TRIPOD+AI checklist."
_PAGE_WIDTH, _TALLEST = 670, 480  # pixels: the width of A4 between its margins, and half its height


def bundle(analysis: Analysis, with_grid: bool = False) -> Stage[dict[str, bytes]]:
    """Each file's bytes, by name."""
    return analysis.stage(_files, analysis, scenario_grid(analysis) if with_grid else None)


def _files(analysis: Analysis, grid: Grid | None) -> dict[str, bytes]:
    blocks = contents(analysis, grid)
    files = (
        report_html(analysis.name, _SUBTITLE, blocks).encode(),
        tables_workbook(blocks),
        model_file(analysis).get().to_json().encode(),
        study_json(analysis).encode(),
    )
    return dict(zip(FILE_NAMES, files, strict=True))


def report_html(title: str, subtitle: str, blocks: Sequence[Block]) -> str:
    return render(
        "report.html",
        title=title,
        subtitle=subtitle,
        blocks=[(type(block).__name__, block) for block in blocks],
        markup_of=_markup,
        plotly=get_plotlyjs(),
    )


def tables_workbook(blocks: Sequence[Block]) -> bytes:
    return workbook_bytes(_sheets(blocks))


def _markup(picture: Picture, place: int) -> str:
    if isinstance(picture.drawing, str):
        return picture.drawing
    return plotly.io.to_html(
        picture.drawing.update_layout(
            width=_PAGE_WIDTH, height=min(picture.drawing.layout.height, _TALLEST), font_size=11
        ),
        config={**CONFIG, "staticPlot": True},
        include_plotlyjs=False,
        full_html=False,
        div_id=f"figure-{place}",
    )


def _sheets(blocks: Sequence[Block]) -> Iterator[tuple[str, Sheet]]:
    section = ""
    for block in blocks:
        if isinstance(block, Heading) and block.level == 2:
            section = block.text.removeprefix("Results: ")
        elif isinstance(block, Sheet):
            yield section, block
