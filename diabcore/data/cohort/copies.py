"""Rows that are copies of each other. Split between training and testing, they reward a model for memory."""

import numpy as np
import pandas as pd

from diabcore.data.meaning.identifiers import is_identifier
from diabcore.data.meaning.variable import Variables
from diabcore.formatting import plural

_TIMES_CHANCE = 3
_SURPRISE = 7  # minus the log of the chance of so many equal pairs
_PROBES, _PROBED_CELLS = 40, 5_000_000  # the most columns that are set aside in turn
_MOST_ALIKE = 0.7  # how often such a column may agree by chance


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
    if not (pairs := _equal_pairs(whole)):
        return None
    possible = len(filled) * (len(filled) - 1) / 2
    alike = {name: _equal_pairs(hashed(name)) / possible for name in names}
    chance = max(possible * float(np.prod(list(alike.values()))), 1e-9)
    # Columns go together, so real patients agree more often than that. Those who differ in one column show how often.
    detailed = sorted((name for name in names if alike[name] <= _MOST_ALIKE), key=alike.__getitem__)
    singly = [[name] for name in detailed[::-1][: max(_PROBED_CELLS // len(filled), 4)][:_PROBES]]
    for probe in (detailed[:2], detailed[:3], *singly):  # the most detailed may be one thing twice, as age and birth
        if probe and pairs > _TIMES_CHANCE * chance:
            part = sum(map(hashed, probe), np.zeros_like(whole))
            share = _equal_pairs(part) / possible
            chance = max(chance, (_equal_pairs(whole - part) - pairs) * share / (1 - share))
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
