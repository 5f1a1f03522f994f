"""Splits on other predictors that imitate a node's split, found as rpart finds them."""

from dataclasses import dataclass

import numpy as np

from diabcore.models.cart.sample import CodedPredictor, Tally, weights_of
from diabcore.models.cart.search import TIE, first_best
from diabcore.models.cart.split import Surrogate

KEPT = 5
SMALLEST_SIDE = 2


@dataclass(frozen=True)
class Imitation:
    predictor: CodedPredictor
    agreeing: float  # the weight sent the same way; a blank never agrees
    left: np.ndarray
    right: np.ndarray
    flipped: bool = False


def imitate(predictor: CodedPredictor, tally: Tally, left: np.ndarray, right: np.ndarray) -> Imitation | None:
    """The best copy of a split whose sides have these sums for each of the tally's codes."""
    measured = predictor.measured(tally)
    if measured < 2:
        return None
    codes, left, right = tally.codes[:measured], left[:, :measured], right[:, :measured]
    to_left, to_right = _both(weights_of(left)), _both(weights_of(right))
    total, lead = to_left + to_right, to_left - to_right
    sizes = _both(left + right) if len(left) > 2 else total
    if predictor.nominal:
        tied = np.abs(lead) <= TIE * total
        goes_left = np.where(tied, lead.sum() >= 0, lead > 0)
        groups = codes[goes_left & (sizes > 0)], codes[~goes_left & (sizes > 0)]
        agreeing = float(np.maximum(to_left, to_right).sum())
        return Imitation(predictor, agreeing, *groups) if all(map(len, groups)) else None
    start, stop = _enough(sizes), measured - 1 - _enough(sizes[::-1])
    if stop <= start:
        return None
    lead = lead.cumsum(dtype=lead.dtype)
    # Twice the agreement, less the total: a cutoff is as good flipped as its negative is unflipped.
    margin = np.abs(2 * lead[start:stop] - lead[-1])
    last = start + first_best(margin)
    agreeing = float(margin[last - start] + total.sum()) / 2
    below, above = codes[[last]], codes[[last + 1]]
    return Imitation(predictor, agreeing, below, above, flipped=bool(2 * lead[last] < lead[-1]))


def _both(sums: np.ndarray) -> np.ndarray:
    return sums[0] + sums[1]


def _enough(sizes: np.ndarray) -> int:
    """The first position by which a side has enough patients. It nearly always comes at once."""
    total = 0
    for position, size in enumerate(sizes):
        total += size
        if total >= SMALLEST_SIDE:
            return position
    return len(sizes)


def best_surrogates(imitations: list[Imitation], left: float, right: float) -> tuple[Surrogate, ...]:
    """The best few of those that beat sending everyone to the larger side, given the sides' weights."""
    total, larger = left + right, max(left, right)
    useful = [each for each in imitations if each.agreeing - larger > TIE * total]
    return tuple(
        Surrogate(
            split=each.predictor.split(each.left, each.right),
            flipped=each.flipped,
            agreement=min(each.agreeing / total, 1),
            adjusted=min((each.agreeing - larger) / (total - larger), 1),
        )
        for each in sorted(useful, key=lambda each: -round(each.agreeing / total, 10))[:KEPT]
    )
