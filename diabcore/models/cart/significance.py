"""The p-value of a split, and its adjustment for the search that found it."""

import math

import numpy as np
from scipy.special import chdtrc, gammaln, ndtri

from diabcore.estimate import effective_counts
from diabcore.models.cart.sample import PATIENTS, SQUARES, WEIGHTS

SMALL_CELL = 5


def split_p(left: np.ndarray, right: np.ndarray) -> tuple[float, bool]:
    """Pearson's p from the sides' sums, or Fisher's if an expected cell is small; and True for Fisher's."""
    if not (left[0] + right[0] and left[1] + right[1]):
        return 1.0, True
    table = np.array([left, right], float)
    if len(left) > 2:
        table = effective_counts(table[:, PATIENTS], table[:, WEIGHTS], table[:, SQUARES])
    (a, b), (c, d) = table.tolist()
    total, sizes, classes = a + b + c + d, (a + b, c + d), (a + c, b + d)
    if min(sizes) * min(classes) < SMALL_CELL * total:
        return _fisher_p(*(round(cell) for cell in (a, b, c, d))), True
    chi_square = total * (a * d - b * c) ** 2 / math.prod(sizes + classes)
    return math.erfc(math.sqrt(chi_square / 2)), False


def _fisher_p(a: int, b: int, c: int, d: int) -> float:
    """Two-sided, as R's. SciPy's takes ten times as long, and every small node needs dozens."""
    cell = np.arange(max(0, a - d), a + min(b, c) + 1)
    log_chance = -gammaln(np.array([cell, a + b - cell, a + c - cell, d - a + cell]) + 1).sum(axis=0)
    chance = np.exp(log_chance - log_chance.max())
    return min(float(chance[chance <= chance[a - cell[0]] * (1 + 1e-7)].sum() / chance.sum()), 1.0)


def over_cutoffs(p: float, left_sizes: np.ndarray, n: int) -> float:
    """The chance that the best of the cutoffs tried does as well: the tighter of two published bounds.

    Lausen & Schumacher (1992) suits many cutoffs, and Lausen, Sauerbrei & Schumacher (1994) few.
    """
    z = -float(ndtri(p / 2))
    if len(left_sizes) == 1 or math.isinf(z):
        return p
    odds = left_sizes / (n - left_sizes)
    gap = np.sqrt(1 - odds[:-1] / odds[1:])
    bend = (z**2 / 4 - 1) * gap**2
    # Past its peak the series falls and turns negative; such a cutoff is charged as a separate test.
    few = p + np.where(bend > 2, p, math.exp(-(z**2) / 2) / math.pi * gap * (1 - bend / 6)).sum()
    density = math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
    many = density * (4 / z + (z - 1 / z) * math.log(odds[-1] / odds[0])) if z > 1 else 1.0
    return max(p, min(float(few), many, 1.0))


def over_groupings(p: float, levels: int) -> float:
    """The best two groups of levels never beat the χ² of all levels apart, so that test bounds them."""
    return max(p, float(chdtrc(levels - 1, ndtri(p / 2) ** 2)))
