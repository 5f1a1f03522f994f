"""Rows that are copies of each other. Split between training and testing, they reward a model for memory."""

import numpy as np
import pandas as pd

from diabcore.data.meaning.identifiers import is_identifier
from diabcore.data.meaning.variable import Variables
from diabcore.formatting import plural

_TIMES_CHANCE = 3
_SURPRISE = 7  # minus the log of the chance of so many equal pairs
_FEWEST_PAIRS = 3
_STILL_AGREE = 0.98  # a column that leaves this share of the equal pairs equal adds nothing
_MOST_ALIKE = 0.7  # in a column with more agreement than this, the few who differ are too few to go by


def copy_groups(frame: pd.DataFrame, variables: Variables) -> np.ndarray | None:
    """A number for each row, shared by its copies; None unless there are more of them than chance gives.

    Identifiers and free text are passed over, as a row that is entered twice often gets a new number.
    """
    names = [
        name
        for name, variable in variables.items()
        if variable.kind != "text" and (variable.concept or not is_identifier(name, frame[name]))
    ]
    filled = np.flatnonzero(frame[names].count(axis=1) > len(names) / 2)

    def hashed(name: str) -> np.ndarray:
        values = frame[name].cat.codes if variables[name].levels else frame[name]
        return pd.util.hash_array(pd.util.hash_array(values.to_numpy()[filled]) + np.uint64(names.index(name)))

    whole = sum(map(hashed, names), np.zeros(len(filled), np.uint64))
    if (pairs := _equal_pairs(whole)) < _FEWEST_PAIRS:
        return None
    possible = len(filled) * (len(filled) - 1) / 2
    alike = {name: _equal_pairs(hashed(name)) / possible for name in names}
    # A column that follows from others, such as the same value in a second unit, is no further evidence.
    telling: list[str] = []
    joint, agreeing = np.zeros_like(whole), possible
    for name in sorted(names, key=alike.__getitem__, reverse=True):
        if agreeing > pairs and (fewer := _equal_pairs(finer := joint + hashed(name))) < _STILL_AGREE * agreeing:
            telling.append(name)
            joint, agreeing = finer, fewer
    chance = max(possible * float(np.prod([alike[name] for name in telling])), 1e-9)
    # Columns go together, so real patients agree more often than that. Those who differ in one column show how often.
    for name in telling:
        if alike[name] <= _MOST_ALIKE and pairs > _TIMES_CHANCE * chance:
            near = _equal_pairs(joint - hashed(name)) - agreeing
            chance = max(chance, near * alike[name] / (1 - alike[name]))
    if pairs <= _TIMES_CHANCE * chance or pairs * (np.log(pairs / chance) - 1) < _SURPRISE:
        return None
    groups = np.arange(len(frame)) + len(frame)
    groups[filled] = pd.factorize(whole)[0]
    return pd.factorize(groups)[0]


def _equal_pairs(values: np.ndarray) -> float:
    sizes = np.bincount(pd.factorize(values)[0]).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def about_copies(groups: np.ndarray) -> str:
    copies = len(groups) - len(np.unique(groups))
    return (
        f"The file has {plural(copies, 'duplicate')} of other rows, more than chance gives. They count as "
        "patients, but validation keeps each in one fold with its original."
    )
