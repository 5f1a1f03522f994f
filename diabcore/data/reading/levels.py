"""The levels of a category: one spelling of each, in a sensible order."""

import re

import numpy as np
import pandas as pd

from diabcore.data.reading.findings import Findings
from diabcore.data.reading.spelling import fold

# Short forms count as the same level only when a column holds nothing else.
_SHORT_FORMS = (
    {"y": "yes", "n": "no", "true": "yes", "false": "no", "1": "yes", "0": "no"},
    {"m": "male", "f": "female"},
)
_SCALE = (
    "no", "n", "false", "unchecked", "none", "never", "absent", "negative", "low", "normal", "former", "ex",
    "mild", "micro", "medium", "moderate", "current", "high", "macro", "severe",
)  # fmt: skip


def merge_spellings(texts: pd.Series, counts: pd.Series, findings: Findings) -> pd.Series:
    """Each distinct text as the commonest spelling of its level."""
    keys = fold(texts).str.replace(r"([^.\d])\.$", r"\1", regex=True)
    for forms in _SHORT_FORMS:
        if keys.isin([*forms, *forms.values()]).all():
            keys = keys.replace(forms)
    if keys.is_unique:
        return texts
    is_usual = (texts == keys) | (texts == keys.str.capitalize())  # breaks ties
    totals = counts.groupby(texts).transform("sum") + is_usual / 2
    by_use = totals.sort_values(ascending=False, kind="stable").index
    merged = texts[by_use].groupby(keys[by_use]).transform("first").reindex(texts.index)
    if (changed := merged != texts).any():
        pairs = list(dict.fromkeys(zip(texts[changed], merged[changed], strict=True)))
        shown = ", ".join(f"“{old}” as “{new}”" for old, new in pairs[:3])
        rest = f", and {len(pairs) - 3:,} more" if len(pairs) > 3 else ""
        findings.note("Spellings were merged.", {"Keep apart": {"keep_spellings": True}}, f"Read {shown}{rest}.")
    return merged


def regrouped(column: pd.Series, places: np.ndarray, levels: pd.Index) -> pd.Series:
    """A category in which each old level has its place among the new `levels`. Blanks stay blank."""
    values = pd.Categorical.from_codes(np.append(places, -1)[column.cat.codes], levels, column.cat.ordered)
    return pd.Series(values, column.index, name=column.name)


def natural_order(level: str) -> tuple[int, list[str | float], int, str]:
    """`never` before `current`, `2` before `10`, and `<5` before `5-10`."""
    key = level.casefold()
    pieces = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", key.lstrip("<>≤≥= "))
    words = [float(piece) if i % 2 else piece for i, piece in enumerate(pieces)]
    side = -1 if key.startswith(("<", "≤")) else int(key.startswith((">", "≥")))
    return (_SCALE.index(key) if key in _SCALE else len(_SCALE), words, side, level)
