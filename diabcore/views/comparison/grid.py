"""The scenario grid's tables and heat map."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from diabcore.data.missing.imputation import METHOD_NAMES
from diabcore.formatting import count, decimals, interval
from diabcore.study.grid import Grid, Scenario
from diabcore.study.models import Entry
from diabcore.views.comparison.tables import FORMATS, measure_cells
from diabcore.views.fcp.tables import OPTIMISM
from diabcore.views.sheet import Sheet
from diabcore.views.style import INK, SKY, figure, wrapped

_SIZES = {"Patients": count, "Events": count}


def auc_sheet(grid: Grid) -> Sheet:
    """The pipeline paper's Table 3."""
    rows = [
        _heading(row, grid) | {str(e): row.measures[e]["auc"] if e in row.measures else "skipped" for e in grid.entries}
        for row in grid.scenarios
    ]
    methods = [(entry, method) for row in grid.scenarios for entry, method in row.methods.items()]
    by_use = pd.Series([method for _, method in methods], dtype=str).value_counts().index
    notes = [f"{method}." for method in by_use[:1]]
    for method in by_use[1:]:
        named = dict.fromkeys(str(entry) for entry, used in methods if used == method)
        notes.append(f"{method}, in some or all rows: {'; '.join(named)}.")
    if grid.fcp_is_by_hand and Entry("fcp") in grid.entries:
        notes.append(OPTIMISM)
    formats = dict.fromkeys(map(str, grid.entries), decimals(2)) | _SIZES
    return Sheet("AUC in every scenario", pd.DataFrame(rows), formats, " ".join(notes))


def featured_sheet(grid: Grid) -> Sheet:
    """The pipeline paper's Table 4."""
    rows = [_heading(row, grid) | _cells(row, grid.featured) for row in grid.scenarios]
    note = "Patients are flagged at each scenario's own event rate."
    return Sheet(f"{grid.featured} in every scenario", pd.DataFrame(rows), FORMATS | _SIZES, note)


def skipped_sheet(grid: Grid) -> Sheet:
    rows = []
    for row in grid.scenarios:
        for reason in dict.fromkeys(row.skipped.values()):
            models = [str(entry) for entry, why in row.skipped.items() if why == reason]
            rows.append((row.target.title, _blanks(row), "All" if not row.measures else "; ".join(models), reason))
    return Sheet("Skipped in the grid", pd.DataFrame(rows, columns=["Outcome", "Blanks", "Models", "Why"]))


def grid_sheets(grid: Grid) -> list[Sheet]:
    return [sheet for make in (auc_sheet, featured_sheet, skipped_sheet) if len((sheet := make(grid)).frame)]


def _heading(row: Scenario, grid: Grid) -> dict[str, Any]:
    timed = any(each.target.horizon for each in grid.scenarios)
    years = {"Years": row.target.horizon} if timed else {}
    sizes = {"Patients": row.patients, "Events": row.events}
    return {"Outcome": row.target.outcome, **years, "Blanks": _blanks(row), **sizes}


def heat_map(grid: Grid) -> go.Figure:
    """Each scenario's AUC by model, on one fixed scale from chance upwards."""
    cells = [[row.measures.get(entry, {}).get("auc") for entry in grid.entries] for row in grid.scenarios]
    varied = any(row.blanks == "complete" for row in grid.scenarios)
    rows = [
        f"{row.target.title} ({_blanks(row)})" if varied and row.patients else row.target.title
        for row in grid.scenarios
    ]
    labels = [wrapped(row, 28) for row in rows]
    lines = max(label.count("<br>") + 1 for label in labels)
    drawing = figure(height=150 + len(rows) * (16 + 15 * lines), font_size=12)
    drawing.add_heatmap(
        z=[[cell.value if cell else None for cell in row] for row in cells],
        hovertext=[[interval(cell, decimals(3)) if cell else "skipped" for cell in row] for row in cells],
        hoverinfo="text",
        texttemplate="%{z:.2f}",
        textfont={"color": INK},
        colorscale=[(0, "#F7FBFF"), (0.6, SKY), (1, "#2B8CC9")],
        zmin=0.5,
        zmax=1,
        xgap=2,
        ygap=2,
        colorbar={"title": "AUC", "thickness": 12},
    )
    bare = {"showgrid": False, "showline": False, "ticks": ""}
    columns = [wrapped(str(entry), 11) for entry in grid.entries]
    return drawing.update_layout(
        xaxis={"tickvals": list(range(len(columns))), "ticktext": columns, "side": "top", **bare},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": labels, "autorange": "reversed", **bare},
    )


def _cells(row: Scenario, entry: Entry) -> dict[str, Any]:
    return measure_cells(row.measures[entry]) if entry in row.measures else {"AUC": "skipped"}


def _blanks(row: Scenario) -> str:
    if row.blanks is None:
        return "No blanks" if row.patients else ""
    return "Complete rows" if row.blanks == "complete" else METHOD_NAMES[row.blanks]
