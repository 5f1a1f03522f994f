"""Stepwise selection by AIC, from the full model in both directions, for many weightings at once."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diabcore.models.newton import Fits, Surface, solve, surface

_SCREEN_ABOVE, _NARROW_ABOVE = 100_000, 10_000_000  # patients × terms²
_BORROW_ABOVE = 40  # parameters
_LEAST_DOUBT, _MOST_DOUBT = 1.02, 3.0  # the factor by which a Wald or score statistic may miss the likelihood ratio


class _Move(NamedTuple):
    terms: np.ndarray
    best_case: np.ndarray  # the largest fall in AIC that it could bring to each fit
    start: np.ndarray


@dataclass(frozen=True)
class StepwiseSearch:
    Z: np.ndarray
    y: np.ndarray
    W: np.ndarray
    owner: np.ndarray  # each parameter's term; -1 for the intercept
    robust: bool

    @cached_property
    def _extents(self) -> np.ndarray:
        return np.maximum(self.Z.max(axis=1), -self.Z.min(axis=1))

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
            for model in {row.tobytes(): row for row in before[active]}.values():
                group = active[(before[active] == model).all(axis=1)]
                moves, information = self._moves(model, movable, group, now)
                for moved, best_case, start in moves:
                    rivals = group[now.aic[group] + best_case < best.aic[group]]
                    if not len(rivals):
                        continue
                    trial = self._fit(moved, rivals, start, information)
                    won = trial.aic < best.aic[rivals] - 1e-7
                    terms[rivals[won]], best.aic[rivals[won]] = moved, trial.aic[won]
                    best.coefficients[rivals[won]] = trial.coefficients[won]
                    best.drift[rivals[won]] = trial.drift[won]
                    best.converged[rivals[won]] = trial.converged[won]
            active = np.flatnonzero((terms != before).any(axis=1))
        return path

    def _fit(self, terms: np.ndarray, fits: np.ndarray, start: np.ndarray, nearby: np.ndarray | None = None) -> Fits:
        kept = self.parameters(terms)
        Z, W, start = self.Z[kept], self.W[fits], start[:, kept]
        if len(fits) > 1:  # the folds lie close to their average
            start = solve(Z, self.y, W.mean(axis=0, keepdims=True), start).coefficients
        nearby = nearby[:, kept][:, :, kept] if nearby is not None and len(Z) > _BORROW_ABOVE else None
        found = solve(Z, self.y, W, start, self.robust, nearby=nearby)
        found.require_convergence()
        coefficients, drift = np.zeros((2, len(fits), len(self.Z)))
        coefficients[:, kept], drift[:, kept] = found.coefficients, found.drift
        return Fits(coefficients, found.aic, drift, found.converged)

    def _moves(
        self, terms: np.ndarray, movable: np.ndarray, group: np.ndarray, now: Fits
    ) -> tuple[list[_Move], np.ndarray | None]:
        """The neighbouring models, and the information here if their fits may borrow it.

        In a large search each bound comes from a quadratic approximation, which spares most of the fits.
        """
        neighbours = (terms ^ np.eye(len(terms), dtype=bool))[movable]
        beta, separated = now.coefficients[group], now.separated[group].any()
        unbounded = np.full(len(group), -np.inf)
        start = np.zeros_like(beta[:1]) if separated else beta.mean(axis=0, keepdims=True)
        size = len(self.y) * len(terms) ** 2
        if size < _SCREEN_ABOVE:
            return [_Move(moved, unbounded, start) for moved in neighbours], None
        here = surface(self.Z, self.y, self.W[group], beta, self.robust)
        loss, penalty, shift = self._forecast(terms, beta, here)
        # If no log-odds moves by more than r, the approximation errs by a factor of about exp(r/3) at most.
        # With weights the penalty moves too. Only a very large search leaves that out, and may reorder near ties.
        is_unsure = separated or (self.robust and size < _NARROW_ABOVE)
        reach = np.inf if is_unsure else abs(shift) @ self._extents[:, None]
        doubt = np.exp(np.minimum(np.log(_LEAST_DOUBT) + reach / 3, np.log(_MOST_DOUBT)))
        best_cases = (np.minimum(loss / doubt, loss * doubt) + 2 * penalty)[movable]
        starts = start + (np.zeros_like(shift) if separated else shift)[movable, None]
        order = best_cases.mean(axis=1).argsort(kind="stable")
        moves = [_Move(neighbours[at], best_cases[at], starts[at]) for at in order]
        return moves, here.information if len(group) == 1 and not separated else None

    def _forecast(self, terms: np.ndarray, beta: np.ndarray, here: Surface) -> tuple[np.ndarray, ...]:
        """If each term were dropped or added: the change in each fit's deviance and penalty, and in the mean `beta`.

        One inverse serves every term. The deviance changes by a Wald statistic, or by a score statistic.
        """
        kept, (H, J) = self.parameters(terms), here.steadied()
        inverse = np.linalg.inv(np.where(np.outer(kept, kept), H, np.eye(len(kept)))) * np.outer(kept, kept)
        # Row j is how all the coefficients move when parameter j is pushed, and the kept ones adjust to it.
        paths = np.where(kept[:, None], inverse, np.eye(len(kept)) - H @ inverse)
        push, sizes = np.where(kept, -beta, here.score), np.bincount(self.owner[1:])
        along_H = paths @ H
        along_J = paths @ J if self.robust else along_H
        (loss, penalty), shift = np.empty((2, len(terms), len(beta))), np.empty((len(terms), len(kept)))
        for size in np.unique(sizes):
            which = np.flatnonzero(sizes == size)
            own = np.searchsorted(self.owner, which)[:, None] + np.arange(size)
            spread = np.linalg.inv(along_H[:, own] @ paths[:, own].mT)
            distance = np.vecdot(spread, push[:, own][:, :, None])
            loss[which] = np.vecdot(distance, push[:, own]).T
            penalty[which] = (spread * (along_J[:, own] @ paths[:, own].mT)).sum(axis=(2, 3)).T
            shift[which] = (distance[..., None] * paths[:, own]).sum(axis=2).mean(axis=0)
        sign = np.where(terms, 1, -1)[:, None]
        return sign * loss, -sign * penalty, shift
