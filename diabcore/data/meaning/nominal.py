"""Numbers that name something, such as race 1 to 5, and so must not be fitted as amounts."""

import re

import numpy as np
import pandas as pd

from diabcore.data.meaning.identifiers import phrase
from diabcore.data.reading.findings import Findings

_MOST_LEVELS = 12
_NAMES_A_GROUP = re.compile(
    r"(?<![a-z])(race|raza|raca|razza|rasse|eth?ni\w*|ridreth\d|nationalit\w+|religion|language|marital|civil"
    r"|familienstand|occupation|beruf|insurance|payer|site|cent(er|re|ro)|zentrum|[ck]lini(c|k|que|ca)|hospital"
    r"|inst(itution)?|practice|ward|region[e]?|country|strat(a|um)|arm|group|gruppe|groupe|grupo|type?|tipo|diag|diagnos[ei]s?|dx"
    r"|icd|code|codigo|kode|人種|种族|民族|施設|раса|национальность)( ?(\d+|status|cat|category|code|id))*$"
)
_NAMES_AN_AMOUNT = re.compile(
    r"(?<![a-z])(n|no|nr|num|nb|age|time|(day|week|month|year)s?|score|grad|grado|grade|stage|stade|stadium|class"
    r"|klasse|level|scale|severity|rating|rank|index|dose|visits?|status|outcome|event|nyha|ecog|asa|parity)(?![a-z])"
    r"|number|count\b|anzahl|nombre|numero|tile\b"
)
_AS_NUMBERS = {"kind": "number"}


def are_codes(heading: str, column: pd.Series, findings: Findings) -> bool:
    """Whether the column is a category. Where only the user can tell, it asks, and says no for now."""
    text = phrase(heading)
    group = _NAMES_A_GROUP.search(text)
    values = column.to_numpy()
    if not group and (values[:100] > _MOST_LEVELS).any():
        return False
    if _NAMES_AN_AMOUNT.search(text[: group.start()] if group else text):
        return False
    values = values[~np.isnan(values)]
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 3 or len(values) < 3 * len(levels):
        return False
    if group and len(levels) <= _MOST_LEVELS:
        findings.note("Its numbers were read as codes for categories.", {"Read as amounts": _AS_NUMBERS})
        return True
    if group or _have_no_order(values, levels, counts):
        answers = {"Codes for categories": {"kind": "category"}, "Amounts or grades": _AS_NUMBERS}
        findings.ask(f"Are its {len(levels):,} different numbers codes, or is a larger one more of something?", answers)
    return False


def _have_no_order(values: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> bool:
    """Codes run 1, 2, 3 and on. Counts start at 0, and they and grades thin out from one commonest value."""
    if len(levels) < 4 or len(values) < 50 or not np.array_equal(levels, np.arange(1, len(levels) + 1)):
        return False
    if len(levels) > _MOST_LEVELS or np.isin(np.diff(values), (0, 1)).mean() > 0.7:
        return False  # they number the rows of each patient
    # The square root of a count varies by about a half by chance, whatever its size.
    roots = np.sqrt(counts)
    is_flat = 4 * np.sum((roots - roots.mean()) ** 2) < 2 * len(levels) + 10
    rims = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1])
    return bool(is_flat or (rims - roots).max() > 2)
