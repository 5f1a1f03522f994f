"""Stepwise selection by AIC, from the full model in both directions, for many weightings at once."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from diabcore.models.newton import Fits, divide, solve, surface

_SCREEN_ABOVE = 100_000  # patients × terms²
_DOUBT = 3.0  # the factor by which a Wald or score statistic may miss the likelihood ratio


@dataclass(frozen=True)
class StepwiseSearch:
    Z: np.ndarray
    y: np.ndarray
    W: np.ndarray
    owner: np.ndarray  # each parameter's term; -1 for the intercept
    robust: bool

    def parameters(self, terms: np.ndarray) -> np.ndarray:
        """Which parameters belong to a model with these terms."""
        return np.append(terms, True)[self.owner]

    def run(self, movable: np.ndarray) -> list[tuple[np.ndarray, Fits]]:
        """The terms and the fit of each weighting after every step, starting with the full model."""
        terms = np.ones((len(self.W), len(movable)), bool)
        active = np.arange(len(self.W))
        best = self._fit(terms[0], active, np.zeros((1, len(self.Z))))
        path = []
        while len(active):
            before, now = terms.copy(), deepcopy(best)
            path.append((before, now))
            for model in np.unique(before[active], axis=0):
                group = active[(before[active] == model).all(axis=1)]
                for moved, best_case, start in self._moves(model, movable, group, now):
                    rivals = group[now.aic[group] + best_case < best.aic[group]]
                    if not len(rivals):
                        continue
                    trial = self._fit(moved, rivals, start)
                    won = trial.aic < best.aic[rivals] - 1e-7
                    terms[rivals[won]], best.aic[rivals[won]] = moved, trial.aic[won]
                    best.coefficients[rivals[won]] = trial.coefficients[won]
                    best.drift[rivals[won]] = trial.drift[won]
                    best.converged[rivals[won]] = trial.converged[won]
            active = np.flatnonzero((terms != before).any(axis=1))
        return path

    def _fit(self, terms: np.ndarray, fits: np.ndarray, start: np.ndarray) -> Fits:
        kept = self.parameters(terms)
        Z, W, start = self.Z[kept], self.W[fits], start[:, kept]
        if len(fits) > 1:  # the folds lie close to their average
            start = solve(Z, self.y, W.mean(axis=0, keepdims=True), start).coefficients
        found = solve(Z, self.y, W, start, self.robust)
        found.require_convergence()
        coefficients, drift = np.zeros((2, len(fits), len(self.Z)))
        coefficients[:, kept], drift[:, kept] = found.coefficients, found.drift
        return Fits(coefficients, found.aic, drift, found.converged)

    def _moves(
        self, terms: np.ndarray, movable: np.ndarray, group: np.ndarray, now: Fits
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each neighbouring model, with the largest fall in AIC that it could bring and a starting point.

        In a large search that bound comes from a quadratic approximation, which spares most of the fits.
        """
        neighbours = (terms ^ np.eye(len(terms), dtype=bool))[movable]
        beta, separated = now.coefficients[group], now.separated[group].any()
        unbounded = np.full(len(group), -np.inf)
        start = beta.mean(axis=0, keepdims=True) * (not separated)
        if len(self.y) * len(terms) ** 2 < _SCREEN_ABOVE:
            return [(moved, unbounded, start) for moved in neighbours]
        here = surface(self.Z, self.y, self.W[group], beta, self.robust)
        pull = here.score + np.vecdot(here.information, beta[:, None])
        penalty, moves = here.penalty(self.parameters(terms)), []
        for moved in neighbours:
            kept = self.parameters(moved)
            guess = np.zeros_like(beta)
            guess[:, kept] = divide(here.information[:, kept][:, :, kept], pull[:, kept])
            shift = guess - beta
            loss = np.vecdot(shift, np.vecdot(here.information, shift[:, None]) - 2 * here.score)
            best_case = np.minimum(loss / _DOUBT, loss * _DOUBT) + 2 * (here.penalty(kept) - penalty)
            moves.append((moved, best_case, start if separated else guess.mean(axis=0, keepdims=True)))
        return sorted(moves, key=lambda move: move[1].mean())
