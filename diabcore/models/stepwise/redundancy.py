"""Finding the predictors that say nothing beyond the others."""

from collections.abc import Collection

import numpy as np

from diabcore.models.matrix import DesignMatrix
from diabcore.models.terms import TWINS

_EXACT = 1e-9  # the share of variance that is left when the others determine a row


def independent_rows(
    design: DesignMatrix, matrix: np.ndarray, preferred: Collection[str]
) -> tuple[dict[str, list[int]], dict[str, tuple[str, ...]]]:
    """The rows of the matrix to keep for each predictor; and for one that lost rows, what repeats them.

    A reference level has no row. Of two predictors that overlap, the preferred one stays whole, then the one
    with more levels, then the earlier.
    """
    mean = matrix.mean(axis=1)
    covariance = (matrix @ matrix.T / matrix.shape[1] - np.outer(mean, mean))[1:, 1:]
    spread = np.sqrt(np.diag(covariance))
    correlation = np.pad(covariance / np.outer(spread, spread), (1, 0))
    pairs = zip(design.terms, design.blocks, strict=True)
    blocks = {term.column: block[1:] if term.levels else block for term, block in pairs}
    owners: dict[int, str] = {}
    redundant: dict[str, tuple[str, ...]] = {}
    for name in sorted(blocks, key=lambda name: (name not in preferred, -len(blocks[name]))):
        for row in blocks[name]:
            kept = np.array(list(owners), int)
            shared = correlation[kept, row]
            slopes = np.linalg.solve(correlation[np.ix_(kept, kept)], shared)
            twins = (shared**2 > TWINS) & np.array([owner != name for owner in owners.values()], bool)
            if twins.any() or 1 - slopes @ shared < _EXACT:
                causes = [owners[other] for other in kept[twins if twins.any() else abs(slopes) > 1e-4]]
                named = dict.fromkeys([*redundant.get(name, ()), *causes])
                redundant[name] = tuple(other for other in named if other != name)
            else:
                owners[row] = name
    rows = {name: [row for row in block if row in owners] for name, block in blocks.items()}
    return {name: kept_rows for name, kept_rows in rows.items() if kept_rows}, redundant
