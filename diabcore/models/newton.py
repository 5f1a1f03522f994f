"""Logistic fits by Newton's method: many weightings of the same patients at once.

`Z` has a row for each parameter and a column for each patient; `W` has a row of weights for each fit.
"""

from dataclasses import dataclass

import numpy as np

from diabcore.errors import CannotFit
from diabcore.models.risk import logistic

_CELLS_AT_ONCE = 32_768  # keeps the temporaries in the processor's cache
_MAX_STEPS, _BORROWED_STEPS = 100, 6
_FAINT = 1e-4  # a direction with less information than this is one that separation has emptied


@dataclass(frozen=True)
class Surface:
    """Each fit's log-likelihood and its derivatives."""

    log_likelihood: np.ndarray
    score: np.ndarray
    information: np.ndarray
    score_variance: np.ndarray  # the information itself, unless the weights call for a sandwich

    def penalty(self) -> np.ndarray:
        """trace(H⁻¹J), which stands for the number of parameters when there are weights."""
        return np.trace(np.linalg.solve(*self.steadied()), axis1=1, axis2=2)

    def steadied(self) -> tuple[np.ndarray, np.ndarray]:
        """H and J with a ridge. An emptied direction would cost nothing; this charges it what the intercept costs."""
        H, J = self.information, self.score_variance
        ridge = _FAINT * np.eye(H.shape[1])
        return H + ridge, J + J[:, :1, :1] / H[:, :1, :1] * ridge


@dataclass(frozen=True)
class Fits:
    coefficients: np.ndarray
    aic: np.ndarray
    drift: np.ndarray  # zero, or under separation the direction in which the coefficients grow without end
    converged: np.ndarray

    @property
    def separated(self) -> np.ndarray:
        return np.count_nonzero(self.drift, axis=1) > 0

    def require_convergence(self) -> None:
        """A separated fit has no maximum to converge to, and is left to Firth's method."""
        if not (self.converged | self.separated).all():
            raise CannotFit("The logistic regression did not converge.")


def gram(Z: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Z·diag(w)·Zᵀ for each row w of W."""
    if len(W) == 1:
        scaled = Z * np.sqrt(W)
        return (scaled @ scaled.T)[None]
    i, j = np.tri(len(Z), dtype=bool).nonzero()
    products = np.empty((len(W), len(Z), len(Z)))
    products[:, i, j] = products[:, j, i] = W @ (Z[i] * Z[j]).T
    return products


def divide(H: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """H⁻¹v for each pair, with a ridge just large enough to keep a separated fit solvable."""
    ridge = (1e-14 * H[:, :1, :1] + 1e-12) * np.eye(H.shape[1])
    return np.linalg.solve(H + ridge, vectors[..., None])[..., 0]


def surface(
    Z: np.ndarray,
    y: np.ndarray,
    W: np.ndarray,
    beta: np.ndarray,
    robust: bool = False,
    offset: np.ndarray | None = None,
    borrowed: np.ndarray | None = None,
) -> Surface:
    """A `borrowed` information stands in for the fits' own, which is most of the cost of a wide fit."""
    fits, size = len(W), len(Z)
    log_likelihood, score, H = np.zeros(fits), np.zeros((fits, size)), np.zeros((fits, size, size))
    J, lightest = (H.copy(), _lightest(y, W)) if robust else (H, np.empty(0))
    width = min(max(_CELLS_AT_ONCE // fits, 128), 4096)
    for start in range(0, len(y), width):
        rows = slice(start, start + width)
        z, sign, w = Z[:, rows], 2.0 * y[rows] - 1, W[:, rows]
        log_odds = beta @ z if offset is None else beta @ z + offset[rows]
        odds_against = np.exp(np.minimum(log_odds * -sign, 700))
        right = 1 / (1 + odds_against)  # the probability given to what happened
        residual = w * (odds_against * right)
        log_likelihood += np.vecdot(w, np.log(right))
        score += (residual * sign) @ z.T
        if borrowed is None:
            H += gram(z, residual * right)
        if robust:
            J += gram(z, _score_squares(y[rows], w, odds_against * right, lightest))
    return Surface(log_likelihood, score, H if borrowed is None else borrowed, J)


def _lightest(y: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Each fit's least weight above zero among the non-events, and among the events."""
    counted = np.where(W > 0, W, np.inf)
    least = np.column_stack([counted.compress(y == each, axis=1).min(axis=1, initial=np.inf) for each in (0, 1)])
    return np.where(np.isfinite(least), least, 0.0)


def _score_squares(y: np.ndarray, W: np.ndarray, wrong: np.ndarray, lightest: np.ndarray) -> np.ndarray:
    """Each patient's part in the score's variance; `wrong` is the probability given to what did not happen.

    With few events, a plain sandwich's squared residuals are noisy and too small. So the weight that all patients
    with an outcome share takes the square that the model expects, and only the excess takes the one observed.
    Equal weights then give the information exactly, and nearly equal ones nearly.
    """
    # The expected square, wrong·right·(wrong·own + right·other), and the excess's add up to this.
    right, is_event = 1 - wrong, y.astype(float)
    own, other = lightest @ [1 - is_event, is_event], lightest @ [is_event, 1 - is_event]
    return W * (wrong * right**2 * other + wrong**2 * (W - wrong * own))


def solve(
    Z: np.ndarray,
    y: np.ndarray,
    W: np.ndarray,
    start: np.ndarray | None = None,
    robust: bool = False,
    tolerance: float = 1e-7,
    offset: np.ndarray | None = None,
    nearby: np.ndarray | None = None,
) -> Fits:
    """Maximum likelihood. A fit stops once the next step promises less than `tolerance`, and takes that step.

    `start` has one row, which makes the first step cheap, or a row for each fit. `offset` is a fixed part of each
    patient's log-odds. `nearby` is the information of one similar fit, which the first steps borrow.
    """
    at = np.zeros((1, len(Z))) if start is None else start
    beta = np.broadcast_to(at, (len(W), len(Z))).copy()
    step, aic, best = np.zeros_like(beta), np.full(len(W), np.inf), np.full(len(W), -np.inf)
    active = np.arange(len(W))
    for taken in range(_MAX_STEPS):
        borrowed = nearby if taken < _BORROWED_STEPS else None
        here = surface(Z, y, W if len(active) == len(W) else W[active], at, offset=offset, borrowed=borrowed)
        better = here.log_likelihood >= best[active] - 1e-11 * abs(best[active])
        newton = divide(here.information, here.score)
        promised = np.vecdot(newton, here.score)
        kept, overshot = active[better], active[~better]
        best[kept] = here.log_likelihood[better]
        aic[kept] = (-2 * here.log_likelihood - promised)[better]
        step[kept] = newton[better]
        beta[kept] += step[kept]
        step[overshot] /= 2
        beta[overshot] -= step[overshot]
        active = active[~better | (promised > tolerance)]
        if not len(active):
            break
        at = beta[active]
    aic += 2 * (surface(Z, y, W, beta - step, robust, offset).penalty() if robust else len(Z))
    # Under separation the likelihood has levelled off while some patients' log-odds still move by about 1.
    moving = np.flatnonzero(abs(step).max(axis=1) > 1e-3)
    separated = moving[(abs(step[moving] @ Z) * (W[moving] > 0)).max(axis=1) > 0.1]
    drift = np.zeros_like(step)
    drift[separated] = step[separated]
    converged = np.isfinite(aic)
    converged[active] = False
    return Fits(beta, aic, drift, converged)


def fit(Z: np.ndarray, y: np.ndarray, w: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, ...]:
    """One model's coefficients, covariance and drift: by Firth's method if there is separation.

    Weights average 1. If they differ, the covariance is a sandwich.
    """
    found = solve(Z, y, w[None], start[None], tolerance=1e-10)
    found.require_convergence()
    if found.separated[0]:
        beta, H, J = firth(Z, y, w)
        return beta, _sandwich(H, J), found.drift[0]
    return found.coefficients[0], covariance(Z, y, w, found.coefficients[0]), found.drift[0]


def maximum(
    Z: np.ndarray, y: np.ndarray, w: np.ndarray, offset: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray] | None:
    """As `fit`, for a measure: the coefficients and their covariance, or None if no maximum was found."""
    found = solve(Z, y, w[None], tolerance=1e-10, offset=offset)
    if found.separated[0] or not found.converged[0]:
        return None
    return found.coefficients[0], covariance(Z, y, w, found.coefficients[0], offset)


def covariance(
    Z: np.ndarray, y: np.ndarray, w: np.ndarray, beta: np.ndarray, offset: np.ndarray | None = None
) -> np.ndarray:
    """Of the coefficients `beta`. Weights average 1."""
    here = surface(Z, y, w[None], beta[None], is_weighted(w), offset)
    return _sandwich(here.information[0], here.score_variance[0])


def _sandwich(H: np.ndarray, J: np.ndarray) -> np.ndarray:
    inverse = np.linalg.pinv(H, hermitian=True)
    return inverse @ J @ inverse


def firth(Z: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Firth's (1993) finite coefficients, with the information and the score's variance there."""
    beta = np.zeros(len(Z))
    for _ in range(5 * _MAX_STEPS):
        p = logistic(beta @ Z)
        variance = p * (1 - p)
        H = gram(Z, (w * variance)[None])[0]
        leverage = w * variance * np.einsum("ij,ij->j", np.linalg.pinv(H, hermitian=True) @ Z, Z)
        score = Z @ (w * (y - p) + leverage * (0.5 - p))
        step = divide(gram(Z, ((w + leverage) * variance)[None]), score[None])[0]
        if step @ score < 1e-13:
            break
        beta += step / max(abs(step).max() / 5, 1)
    else:
        raise CannotFit("The logistic regression did not converge. Some predictors separate the outcomes.")
    # The penalty acts as half an event and half a non-event for each unit of leverage. Without their
    # residuals, a sandwich would give a separated level a falsely narrow interval.
    lightest = _lightest(y, w[None])
    penalty = np.maximum(w - np.where(y, lightest[0, 1], lightest[0, 0]), 0) * leverage * (0.5 - variance)
    return beta, H, gram(Z, _score_squares(y, w[None], abs(y - p), lightest) + penalty)[0]


def is_weighted(w: np.ndarray) -> bool:
    return bool(np.ptp(w[w > 0]) > 1e-9 * w.max())
