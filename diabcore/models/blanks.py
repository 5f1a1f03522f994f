"""What a blank is expected to be, given the patient's other values."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from diabcore.errors import InputError
from diabcore.models.terms import Term
from diabcore.record import Record

_CELLS_AT_ONCE = 2_000_000
_FEWEST, _LEAST_SHARE = 10, 0.005  # a rarer value is linked to nothing, as the link would describe its few patients
_LEAST_EIGENVALUE = 0.01  # of the correlations, so that no value is taken as certain


class Blanks(Record):
    """The cohort's means and covariances: of each number on the scale on which it enters, and of each level.

    `codes` has a row for each term and a column for each patient, as `Term.read` gives them.
    """

    mean: tuple[float, ...]
    spread: tuple[PositiveFloat, ...]  # standard deviations
    linked: tuple[int, ...] = ()  # the rows that `correlation` is of; the others are taken as independent
    correlation: tuple[tuple[float, ...], ...] = ()

    @model_validator(mode="after")
    def _is_a_covariance(self) -> Self:
        size = len(set(self.linked) & set(range(len(self.mean))))
        is_square = {len(self.linked), len(self.correlation), *map(len, self.correlation)} == {size}
        if not (is_square and len(self.spread) == len(self.mean) and (np.linalg.eigvalsh(self._matrix()) > 0).all()):
            raise InputError("The equation's means and covariances for blanks are incomplete.")
        return self

    @classmethod
    def learn(cls, terms: Sequence[Term], codes: np.ndarray) -> Self:
        """Each pair's covariance comes from the patients who have both."""
        lines = _lines(terms, codes)
        known = ~np.isnan(lines)
        count = known.sum(axis=1).clip(1)
        mean = np.nansum(lines, axis=1) / count
        centred = np.where(known, lines - mean[:, None], 0.0)
        spread = np.sqrt(np.vecdot(centred, centred) / count)
        spread[spread == 0] = 1e-6
        linked = np.zeros(len(lines), bool)
        for term, rows in zip(terms, _rows(terms), strict=True):
            unusual = lines[rows] != (0 if term.levels else term.scaled(term.fill))
            linked[rows] = (unusual & known[rows]).sum(axis=1) >= max(_FEWEST, _LEAST_SHARE * lines.shape[1])
            if term.levels:  # a rare level's link could be worked out from those of the other levels
                centred[rows] *= ~(lines[rows][~linked[rows]] == 1).any(axis=0)
        return cls(
            mean=mean.tolist(),
            spread=spread.tolist(),
            linked=np.flatnonzero(linked).tolist(),
            correlation=_correlation(centred[linked] / spread[linked, None], known[linked]).tolist(),
        )

    def expected(self, terms: Sequence[Term], codes: np.ndarray) -> list[np.ndarray]:
        """For each term, what its blanks are expected to be: numbers within its range, or each level's chances."""
        partial = np.isnan(codes).any(axis=0)
        (mean, spread), lines = np.array([self.mean, self.spread])[..., None], _lines(terms, codes[:, partial])
        precision, linked, blank = np.linalg.inv(self._matrix()), np.array(self.linked, int), np.isnan(lines)
        standard = np.where(blank, 0.0, (lines - mean) / spread)
        pull = precision @ standard[linked]
        for places, patients, block in _patterns(precision, blank[linked]):
            standard[linked[places], patients] = -np.linalg.solve(block, pull[places, patients][..., None])[..., 0]
        lines = mean + spread * standard
        found = []
        for term, rows in zip(terms, _rows(terms), strict=True):
            values = lines[rows][:, blank[rows.start]]
            if not values.size:
                found.append(values)
            elif term.levels:
                chances = values.clip(1e-9)
                found.append(chances / chances.sum(axis=0))
            else:
                found.append(term.unscaled(values[0]).clip(*term.span))
        return found

    def bases(self, terms: Sequence[Term], codes: np.ndarray) -> Iterator[np.ndarray]:
        """Each term's basis, with blanks as expected."""
        for term, own, values in zip(terms, codes, self.expected(terms, codes), strict=True):
            basis = term.basis(own)
            if values.size:
                basis = basis.copy()
                basis[:, np.isnan(own)] = values if term.levels else term.basis(values)
            yield basis

    def variance(self, terms: Sequence[Term], codes: np.ndarray) -> np.ndarray:
        """What each patient's blanks leave uncertain in their score."""
        blank, linked = np.isnan(codes), np.array(self.linked, int)
        slopes, variance = np.zeros(len(self.mean)), np.zeros(codes.shape[1])
        for term, rows, own in zip(terms, _rows(terms), blank, strict=True):
            if term.levels:
                slopes[rows] = (term.coefficients - np.dot(term.coefficients, self.mean[rows])) * self.spread[rows]
            elif own.any():  # a curve is taken as a parabola through the mean and a standard deviation either side
                centre, spread = self.mean[rows.start], self.spread[rows.start]
                below, middle, above = term.at(term.unscaled(centre + spread * np.array([-1, 0, 1])))
                slopes[rows] = (above - below) / 2
                variance += own * 3 * ((above + below) / 2 - middle) ** 2
        blank = np.repeat(blank, [len(term.levels) or 1 for term in terms], axis=0)
        variance += np.delete(slopes, linked) ** 2 @ np.delete(blank, linked, axis=0)
        for places, patients, block in _patterns(np.linalg.inv(self._matrix()), blank[linked]):
            own = slopes[linked[places]]
            variance[patients[:, 0]] += np.vecdot(own, np.linalg.solve(block, own[..., None])[..., 0])
        return variance

    def _matrix(self) -> np.ndarray:
        return np.array(self.correlation).reshape(len(self.linked), len(self.linked))


def _lines(terms: Sequence[Term], codes: np.ndarray) -> np.ndarray:
    pairs = zip(terms, codes, strict=True)
    return np.vstack([term.basis(own) if term.levels else term.scaled(own) for term, own in pairs])


def _rows(terms: Sequence[Term]) -> Iterator[slice]:
    start = 0
    for term in terms:
        yield slice(start, start := start + (len(term.levels) or 1))


def _correlation(standardised: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Drawn towards none where a pair has few patients for the number of columns, and made positive definite."""
    seen = known.astype(np.float32)
    correlation = standardised @ standardised.T / (seen @ seen.T + len(known))
    np.fill_diagonal(correlation, 1)
    values, vectors = np.linalg.eigh(correlation)
    return (vectors * values.clip(_LEAST_EIGENVALUE)) @ vectors.T


def _patterns(precision: np.ndarray, blank: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Patients with equally many blanks, solved at once: their blank rows, they, and those rows' precision."""
    counts = blank.sum(axis=0)
    for count in np.unique(counts[counts > 0]):
        alike, width = np.flatnonzero(counts == count), max(_CELLS_AT_ONCE // count**2, 1)
        for start in range(0, len(alike), width):
            patients = alike[start : start + width]
            rows = np.nonzero(blank[:, patients].T)[1].reshape(-1, count)
            yield rows, patients[:, None], precision[rows[:, :, None], rows[:, None, :]]
