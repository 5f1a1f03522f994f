"""From columns to terms, and from terms to the rows of a matrix on which one prior suits all."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from diabcore.models.blanks import Blanks
from diabcore.models.terms import TWINS, Term, rounded, too_many_parameters

STRAIGHT, BENT = 0, 1  # the families of parameters that share a prior; a category of many levels is one to itself
MOST_CURVES = 30
MOST_PARAMETERS, MOST_CELLS = 3_000, 250_000_000
_KNOTS_AT = (0.05, 0.275, 0.5, 0.725, 0.95)
_FEWEST_VALUES = 7  # for a logarithm or a curve
_WILD = 1000  # a range this many times that of the knots leaves no precision for a curve
_MANY_LEVELS = 12
_SAMPLE = 20_000  # patients enough to show a column's shape, or how two go together
_PATIENTS_AT_ONCE = 16_384


def sample(codes: np.ndarray) -> np.ndarray:
    return codes[..., :: math.ceil(codes.shape[-1] / _SAMPLE)]


def check_size(terms: Sequence[Term], patients: int) -> None:
    size = sum(term.size for term in terms)
    if size > MOST_PARAMETERS or size * patients > MOST_CELLS:
        raise too_many_parameters(terms, patients)


def repeats(terms: Sequence[Term], codes: np.ndarray, forced: Collection[str]) -> dict[str, str]:
    """Each column that says only what another says -> that other: the forced, the finer, the fuller, or the earlier."""
    owner = np.repeat(np.arange(len(terms)), [term.size for term in terms])
    lines = np.vstack([term.basis(own) for term, own in zip(terms, sample(codes), strict=True)])
    twin, blanks = _twins(lines), np.isnan(codes).sum(axis=1)
    twin &= owner[:, None] != owner
    order = sorted(
        set(owner[twin.any(axis=1)]),
        key=lambda at: (terms[at].column not in forced, -max(terms[at].size, 2), blanks[at], at),
    )
    found: dict[str, str] = {}
    for place, later in enumerate(order):
        for earlier in order[:place]:
            is_covered = twin[np.ix_(owner == later, owner == earlier)].any(axis=1).all()
            if is_covered and terms[earlier].column not in found:
                found.setdefault(terms[later].column, terms[earlier].column)
    return found


def shaped(
    terms: Sequence[Term], codes: np.ndarray, straight: Collection[str], residuals: np.ndarray
) -> tuple[Term, ...]:
    """With a logarithm for each skewed measurement, and knots for the numbers most likely to need a curve."""
    found, knots = list(terms), {}
    for at, (term, own) in enumerate(zip(terms, sample(codes), strict=True)):
        values = np.sort(own[~np.isnan(own)])
        if term.levels or term.column in straight or np.count_nonzero(np.diff(values)) + 1 < _FEWEST_VALUES:
            continue
        centred = values - values.mean()
        if term.span[0] >= 0 and np.mean(centred * centred * centred) > centred.std() ** 3:
            positive = values[values > 0]
            shift = 0.0 if term.span[0] > 0 else float(f"{positive[len(positive) // 10]:.1g}")
            found[at] = term.replace(log_shift=shift)
        places = found[at].scaled(values[(np.array(_KNOTS_AT) * len(values)).astype(int)])
        places = np.unique(rounded(places, np.ptp(places) / 3))
        if len(places) >= 3 and np.ptp(found[at].scaled(np.array(term.span))) < _WILD * np.ptp(places):
            knots[at] = places.tolist()
    curved = list(knots)
    if len(curved) > MOST_CURVES:
        curved.sort(key=lambda at: -_promise(found[at].scaled(found[at].filled(codes[at])), residuals, len(knots)))
    for at in curved[:MOST_CURVES]:
        found[at] = found[at].replace(knots=knots[at])
    return tuple(found)


@dataclass(frozen=True)
class TermMatrix:
    """The matrix `Z` is a row of ones, then `conversion @ (basis − centre)` for each term."""

    terms: tuple[Term, ...]
    centres: list[np.ndarray]
    conversions: list[np.ndarray]
    owner: np.ndarray  # each row's term, or −1
    family: np.ndarray  # each row's family, or −1

    @classmethod
    def build(cls, terms: tuple[Term, ...], codes: np.ndarray, ordered: Collection[str]) -> tuple[Self, np.ndarray]:
        ends = np.cumsum([1, *(term.size for term in terms)])
        Z = np.ones((ends[-1], codes.shape[1]))
        blanks = Blanks.learn(terms, sample(codes)) if np.isnan(codes).any() else None
        for start in range(0, codes.shape[1], _PATIENTS_AT_ONCE):
            patients = slice(start, start + _PATIENTS_AT_ONCE)
            own = codes[:, patients]
            for at, basis in enumerate(blanks.bases(terms, own) if blanks else map(Term.basis, terms, own)):
                Z[ends[at] : ends[at + 1], patients] = basis
        centres, conversions, owner, family = [], [], [-1], [-1]
        for at, term in enumerate(terms):
            basis = Z[ends[at] : ends[at + 1]]
            centres.append(basis.mean(axis=1))
            basis -= centres[-1][:, None]
            conversion = _conversion(term, basis @ basis.T / basis.shape[1], codes[at], term.column in ordered)
            Z[len(owner) : len(owner) + len(conversion)] = conversion @ basis
            conversions.append(conversion)
            owner += [at] * len(conversion)
            if term.levels:
                family += [STRAIGHT if term.size <= _MANY_LEVELS else BENT + 1 + at] * len(conversion)
            else:
                family += [STRAIGHT] + [BENT] * (len(conversion) - 1)
        return cls(terms, centres, conversions, np.array(owner), np.array(family)), Z[: len(owner)]

    def rows(self, kept: Iterable[int]) -> np.ndarray:
        """The intercept's row, and those of some terms."""
        return np.flatnonzero(np.isin(self.owner, [-1, *kept]))

    def contrast(self, at: int, start: float, end: float) -> np.ndarray:
        """What to multiply the parameters by, for the change in a term's contribution between two codes."""
        contrast = np.zeros(len(self.owner))
        contrast[self.owner == at] = self.conversions[at] @ self.terms[at].basis(np.array([start, end])) @ [-1, 1]
        return contrast

    def to_coefficients(self, kept: Sequence[int]) -> np.ndarray:
        """The matrix that turns those terms' parameters into an intercept and coefficients of their bases."""
        whole = block_diag(1.0, *(self.conversions[at].T for at in kept))
        whole[0] -= np.concatenate([[0.0], *(self.centres[at] for at in kept)]) @ whole
        return whole


def _conversion(term: Term, covariance: np.ndarray, codes: np.ndarray, is_ordered: bool) -> np.ndarray:
    """Uncorrelated rows, scaled so that equal parameters are equally plausible.

    A number is counted in standard deviations. Two levels, or the ends of a 0/1 column, lie two apart, as they do when
    equally common: so a rare one is not made to look large. Ordered levels are a trend and a step between each
    two. A curve's departure from its line has a variance of 1, most of it in the smoothest shape.
    """
    if term.levels and is_ordered and term.size > 2:
        steps = np.triu(np.ones((term.size, term.size)))[1:]
        return _uncorrelated(np.vstack([steps, steps.sum(axis=0)]), covariance)[1:]
    if term.levels:
        return np.sqrt(2) * np.linalg.eigh(covariance)[1].T[1:]
    line = np.eye(term.size)[:1] / np.sqrt(covariance[0, 0])
    if not term.knots:
        low, high = np.nanmin(codes), np.nanmax(codes)
        return line if ((low < codes) & (codes < high)).any() else np.array([[2 / (high - low)]])
    departures = np.column_stack([-covariance[1:, 0] / covariance[0, 0], np.eye(term.size - 1)])
    bends = np.diff(term.basis(term.unscaled(np.linspace(term.knots[0], term.knots[-1], 30))), 2)[1:]
    roughness, shapes = np.linalg.eigh(bends @ bends.T)
    departures = (shapes / np.sqrt(roughness.clip(1e-10 * roughness[-1]))).T @ departures
    return np.vstack([line, _uncorrelated(departures, covariance)])


def _uncorrelated(rows: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Turned, which leaves their prior alone, and scaled to a total variance of 1. The least variable comes first."""
    variances, shapes = np.linalg.eigh(rows @ covariance @ rows.T)
    return shapes.T @ rows / np.sqrt(variances.sum())


def _twins(lines: np.ndarray) -> np.ndarray:
    """[i, j]: whether row j is known nearly wherever row i is, and there lies on a straight line with it."""
    known = ~np.isnan(lines)
    centred = np.nan_to_num(lines - (np.nansum(lines, axis=1) / known.sum(axis=1).clip(1))[:, None])
    products = centred @ centred.T
    if known.all():
        return products**2 > TWINS * np.outer(products.diagonal(), products.diagonal())
    seen = known.astype(float)
    both, sums = (seen @ seen.T).clip(1), centred @ seen.T
    squares = centred**2 @ seen.T - sums**2 / both
    varies = squares > 1e-9 * products.diagonal()[:, None]
    aligned = (products - sums * sums.T / both) ** 2 > TWINS * squares * squares.T
    return aligned & varies & varies.T & (both >= (0.9 * both.diagonal()[:, None]).clip(_FEWEST_VALUES))


def _promise(values: np.ndarray, residuals: np.ndarray, candidates: int) -> float:
    """The score χ² of a number's slope, or of its square where that is beyond chance.

    Choosing by the square alone would hand the fit only those bends that chance had made large.
    """
    line = values - values.mean()
    square = line**2 - np.mean(line**2) - line * (line**2 @ line) / (line @ line)
    slope, bend = ((row @ residuals) ** 2 / (row @ row * residuals.var()) for row in (line, square))
    return float(slope + bend if bend > 2 * np.log(candidates) + 4 else slope)
