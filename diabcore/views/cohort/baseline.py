"""The baseline table: each characteristic in all patients, and with and without the outcome."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.differences import GroupDifference, compare_levels, compare_numbers
from diabcore.data.cohort.settings import BaselineSettings, Summary
from diabcore.formatting import count, decimals, number, p_value, percent
from diabcore.views.sheet import Sheet

SUMMARIES: dict[Summary, str] = {"mean": "mean (SD)", "median": "median (IQR)", "geometric": "geometric mean (range)"}
SKEWED = 1.0


def outcome_groups(cohort: CohortAt) -> dict[str, np.ndarray]:
    """The rows with the outcome, and those known to be without it."""
    return {"With the outcome": cohort.y == 1, "Without": (cohort.y == 0) & cohort.known}


def summary_of(values: pd.Series, settings: BaselineSettings) -> Summary:
    """The geometric mean needs values above zero; the median stands in for it."""
    chosen = settings.summaries.get(str(values.name))
    if chosen is None:
        return "median" if abs(values.skew()) > SKEWED else "mean"
    return "median" if chosen == "geometric" and (values <= 0).any() else chosen


def baseline_table(cohort: CohortAt, settings: BaselineSettings) -> Sheet:
    groups = {"All": np.ones(len(cohort.y), bool), **outcome_groups(cohort)}
    groups = {f"{name} (n = {count(rows.sum())})": rows for name, rows in groups.items()}
    lines = [line for name in cohort.characteristics for line in _lines(cohort, name, groups, settings)]
    headings = ["Characteristic", *groups, "Missing", "Std. difference", "p", "Test"]
    note = (
        "Percentages are of the patients with a value. A standardised difference is the group with the "
        "outcome less the group without, in standard deviations; over several levels it has no sign."
    )
    if censored := int((~cohort.known).sum()):
        note += (
            f" The {count(censored)} censored before the horizon count under All alone. The summaries are "
            "unweighted; differences and tests use the censoring weights."
        )
    formats = {"Missing": count, "Std. difference": decimals(2), "p": p_value}
    return Sheet("Baseline characteristics", pd.DataFrame(lines, columns=headings), formats, note)


def _lines(
    cohort: CohortAt, name: str, groups: dict[str, np.ndarray], settings: BaselineSettings
) -> Iterator[list[Any]]:
    column, variable = cohort.frame[name], cohort.variables[name]
    present = column.notna().to_numpy()
    used = present & cohort.known
    event, weight = cohort.y[used] == 1, None if cohort.known.all() else np.asarray(cohort.weight)[used]

    def line(title: str, cells: list[str], difference: GroupDifference) -> list[Any]:
        return [title, *cells, int((~present).sum()), *difference]

    if variable.kind == "number":
        values, summary = column.to_numpy(), summary_of(column, settings)
        cells = [_summarise(values[rows & present], summary) for rows in groups.values()]
        difference = compare_numbers(values[used], event, weight, summary)
        yield line(f"{variable.title}, {SUMMARIES[summary]}", cells, difference)
        return
    column = column.cat.remove_unused_categories()
    codes, levels = column.cat.codes.to_numpy(), column.cat.categories
    counts = [np.bincount(codes[rows & present], minlength=len(levels)) for rows in groups.values()]
    totals = [f"n = {count(tally.sum())}" for tally in counts]
    yield line(f"{variable.label}, n (%)", totals, compare_levels(codes[used], event, weight))
    for code, level in enumerate(levels):
        cells = [f"{count(n[code])} ({percent(n[code] / n.sum())})" if n.sum() else "–" for n in counts]
        yield [f"\u2003{level}", *cells, None, None, None, None]


def _summarise(values: np.ndarray, summary: Summary) -> str:
    if len(values) < 2:
        return number(values[0]) if len(values) else "–"
    if summary == "mean":
        return f"{number(values.mean())} ({number(values.std(ddof=1))})"
    if summary == "median":
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    else:
        low, middle, high = values.min(), np.exp(np.log(values).mean()), values.max()
    return f"{number(middle)} ({number(low)} to {number(high)})"
