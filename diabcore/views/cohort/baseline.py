"""The baseline table: each characteristic in all patients, and with and without the outcome."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.differences import GroupDifference, compare_levels, compare_numbers, moments, quartiles
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.data.cohort.settings import BaselineSettings, Summary
from diabcore.formatting import Format, count, decimals, exact, number, p_value, rounded_outwards
from diabcore.views.sheet import Compound, Sheet, count_cell, quartiles_cell

SUMMARIES: dict[Summary, str] = {"mean": "mean (SD)", "median": "median (IQR)", "geometric": "geometric mean (range)"}
SKEWED = 1.0
MOST_COUNTED = 4  # a number with no more values than this is a code or a grade


def outcome_groups(cohort: CohortAt) -> dict[str, np.ndarray]:
    """The rows with the outcome, and those known to be without it."""
    return {"With the outcome": cohort.y == 1, "Without": (cohort.y == 0) & cohort.known}


def summary_of(values: pd.Series, settings: BaselineSettings) -> Summary | None:
    """None if each value is to be counted. The geometric mean needs values above zero; the median stands in for it."""
    chosen = settings.summaries.get(str(values.name))
    if chosen is None:
        if values.head(1000).nunique() <= MOST_COUNTED:
            counts = values.value_counts()
            if 1 < len(counts) <= MOST_COUNTED and counts.min() >= FEWEST_IN_A_LEVEL:
                return None
        return "median" if abs(values.skew()) > SKEWED else "mean"
    return "median" if chosen == "geometric" and (values <= 0).any() else chosen


def baseline_table(cohort: CohortAt, settings: BaselineSettings) -> Sheet:
    weight = cohort.weight
    # A group is a weight for each patient, and zero for those outside it.
    groups = {"All": np.ones(len(weight)), **{name: weight * rows for name, rows in outcome_groups(cohort).items()}}
    lines = [line for name in cohort.characteristics for line in _lines(cohort, name, [*groups.values()], settings)]
    sizes = [f"{name} (n = {count((weights > 0).sum())})" for name, weights in groups.items()]
    headings = ["Characteristic", *sizes, "Missing", "Std. difference", "p", "Test"]
    note = (
        "Percentages are of the patients with a value, and fewer than five are not summarised. A standardised "
        "difference is the group with the outcome less the group without, in standard deviations (of ranks, beside "
        "a median); over several levels it has no sign."
    )
    if censored := cohort.censored:
        note += (
            f" The {count(censored)} censored before the horizon count under All alone. In the two groups, the "
            "summaries, percentages, differences and tests are all weighted to stand for them."
        )
    formats = {"Missing": count, "Std. difference": decimals(2), "p": p_value}
    return Sheet("Baseline characteristics", pd.DataFrame(lines, columns=headings), formats, note)


def _lines(cohort: CohortAt, name: str, groups: list[np.ndarray], settings: BaselineSettings) -> Iterator[list[Any]]:
    column, variable = cohort.frame[name], cohort.variables[name]
    present = column.notna().to_numpy()
    used = present & cohort.known
    event, weight = cohort.y[used] == 1, None if cohort.known.all() else cohort.weight[used]
    members = [(rows, weights[rows]) for weights in groups for rows in [present & (weights > 0)]]

    def line(title: str, cells: list[Any], difference: GroupDifference) -> list[Any]:
        return [title, *cells, int((~present).sum()), *difference]

    if variable.kind == "number" and (summary := summary_of(column, settings)):
        values = column.to_numpy()
        show = _format_for(column.quantile(0.75) - column.quantile(0.25) if summary == "median" else column.std())
        cells = [_summarise(values[rows], weights, summary, show) for rows, weights in members]
        difference = compare_numbers(values[used], event, weight, summary)
        yield line(f"{variable.title}, {SUMMARIES[summary]}", cells, difference)
        return
    if variable.kind == "number":
        column = column.astype("category").cat.rename_categories(exact)
    column = column.cat.remove_unused_categories()
    codes, levels = column.cat.codes.to_numpy(), column.cat.categories
    title, difference = f"{variable.title}, n (%)", compare_levels(codes[used], event, weight)
    tallies = [_tally(codes[rows], weights, len(levels)) for rows, weights in members]
    if [str(level).casefold() for level in levels] == ["no", "yes"]:  # one line, as journals print it
        yield line(title, [yes for _, yes in tallies], difference)
        return
    sizes = [None if present.all() else Compound(f"n = {count(len(each))}", len(each)) for _, each in members]
    yield line(title, sizes, difference)
    if present.sum() >= FEWEST_IN_A_LEVEL:
        for level, *counts in zip(levels, *tallies, strict=True):
            yield [f"\u2003{level}", *counts, None, None, None, None]


def _tally(codes: np.ndarray, weight: np.ndarray, levels: int) -> list[Compound | None]:
    if len(codes) < FEWEST_IN_A_LEVEL:
        return [None] * levels
    counts, shares = np.bincount(codes, minlength=levels), np.bincount(codes, weight, levels) / weight.sum()
    return [count_cell(*each) for each in zip(counts.tolist(), shares.tolist(), strict=True)]


def _format_for(spread: float) -> Format:
    """The same decimals along a row: those that give the SD, or the IQR, two digits."""
    return decimals(max(1 - math.floor(math.log10(spread)), 0)) if spread > 1e-9 else number


def _summarise(values: np.ndarray, weight: np.ndarray, summary: Summary, show: Format) -> Compound | None:
    if len(values) < FEWEST_IN_A_LEVEL:
        return None
    if summary == "median":
        low, middle, high = quartiles(values, weight).tolist()
        return quartiles_cell(low, middle, high, show)
    if summary == "mean":
        mean, variance, _ = moments(values, weight)
        return Compound(f"{show(mean)} ({show(variance**0.5)})", mean, {"SD": variance**0.5})
    middle = float(np.exp(np.average(np.log(values), weights=weight)))
    low, high = rounded_outwards(values.min(), values.max())
    return Compound(f"{number(middle)} ({number(low)} to {number(high)})", middle, {"from": low, "to": high})
