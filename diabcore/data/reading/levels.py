"""The levels of a category: one spelling of each, in a sensible order."""

import re
from collections import Counter, defaultdict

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
    spellings = texts.tolist()
    keys = [re.sub(r"([^.\d])\.$", r"\1", key) for key in fold(texts).tolist()]
    for forms in _SHORT_FORMS:
        if set(keys) <= {*forms, *forms.values()}:
            keys = [forms.get(key, key) for key in keys]
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, spellings, counts.tolist(), strict=True):
        uses[key][text] += count
    # At a tie, the usual way to write a word wins.
    chosen = {key: max(own, key=lambda text: (own[text], text in (key, key.capitalize()))) for key, own in uses.items()}
    changes = {text: chosen[key] for key, text in zip(keys, spellings, strict=True) if text != chosen[key]}
    if not changes:
        return texts
    shown = ", ".join(f"“{old}” as “{new}”" for old, new in list(changes.items())[:3])
    rest = f", and {len(changes) - 3:,} more" if len(changes) > 3 else ""
    findings.note("Spellings were merged.", {"Keep apart": {"keep_spellings": True}}, f"Read {shown}{rest}.")
    return pd.Series([chosen[key] for key in keys], texts.index, "str")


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
