"""The clinic's model."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from diabcore.data.alignment import common_index
from diabcore.data.cohort.follow_up import EVENT, FollowUp, checked_horizon
from diabcore.errors import InputError
from diabcore.models import newton
from diabcore.models.additive.design import TermMatrix, check_size, repeats, sample, shaped
from diabcore.models.additive.hazard import BaselineHazard, non_proportional
from diabcore.models.additive.likelihood import Likelihood, Timed, YesOrNo
from diabcore.models.additive.selection import choose, expected_rises, lost_variance
from diabcore.models.additive.shrinkage import Posterior, Shrinkage, fit_all, maximise
from diabcore.models.blanks import Blanks
from diabcore.models.estimator import RiskClassifier, one_thread
from diabcore.models.inputs import require_forced
from diabcore.models.risk import RiskModel
from diabcore.models.terms import RiskDirection, Term, rounded

LeftOut = Literal["constant", "repeats", "backwards", "weak"]


class AdditiveModel(RiskClassifier):
    """One sum of shrunken curves and levels: logistic for a yes-or-no outcome, proportional hazards for a timed one.

    `fit(X, y)` takes blanks and categories as they are, and 0/1 or a `FollowUp` as `y`. A timed fit uses all the
    follow-up that it is given, and is Fine and Gray's if something competes. With `curves`, `shrink` and `select`
    off, this is plain logistic, Cox or Fine–Gray regression.

    Learned: `selected_`; `left_out_` (column -> "constant", "repeats", "backwards" or "weak"); `repeats_` (column ->
    the one that it repeats); `backwards_` (kept, though against `directions`); `non_proportional_`; and for a
    yes-or-no outcome `equation_`.

    Parameters
    ----------
    curves : take the logarithm of a skewed measurement, and let a number's effect bend.
    shrink : draw effects towards none, and curves towards lines, as far as the data suggest.
    select : leave out the weakest columns, and those that run against `directions` without clear evidence.
    forced : columns that are never left out as weak or backwards.
    directions : column -> +1 if the risk should rise with it, or −1. A category rises from its first level to its last,
        or is given a pair: its best level and its worst.
    straight : columns that get no logarithm and no curve.

    Examples
    --------
    >>> import diabcore as dc, numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"hba1c": rng.normal(8, 1, 2000), "site": "North"})
    >>> onset = rng.exponential(20 / np.exp(0.5 * (X["hba1c"] - 8)))
    >>> model = dc.AdditiveModel().fit(X, dc.FollowUp(onset.clip(max=7), onset < 7))
    >>> model.selected_, model.left_out_
    (['hba1c'], {'site': 'constant'})
    >>> model.risk(pd.DataFrame({"hba1c": [7, 10]}), horizon=5).round(1).tolist()
    [0.1, 0.5]
    """

    def __init__(
        self,
        curves: bool = True,
        shrink: bool = True,
        select: bool = True,
        forced: tuple[str, ...] = (),
        directions: Mapping[str, RiskDirection] | None = None,
        straight: tuple[str, ...] = (),
    ) -> None:
        self.curves = curves
        self.shrink = shrink
        self.select = select
        self.forced = forced
        self.directions = directions
        self.straight = straight

    @one_thread()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, likelihood = self._likelihood(X, y, sample_weight)
        terms, codes = self._candidates(frame, likelihood)
        ordered = [name for name, dtype in frame.dtypes.items() if getattr(dtype, "ordered", False)]
        design, Z = TermMatrix.build(terms, codes, ordered)
        forced = [at for at, term in enumerate(terms) if term.column in self.forced]
        rises = expected_rises(design, codes, self.directions or {})
        full = fit_all(likelihood, Z, Shrinkage(design, forced) if self.shrink else None)
        dropped = choose(design, full, forced, rises) if self.select else {}
        kept = [at for at in range(len(terms)) if at not in dropped]
        rows, final = design.rows(kept), full
        if dropped:
            for place, row in enumerate(rows):  # in place, as a copy may not fit in memory
                Z[place] = Z[row]
            Z = Z[: len(rows)]
            final = maximise(likelihood, Z, full.beta[rows], full.variances[rows])

        self.left_out_ |= {terms[at].column: why for at, why in dropped.items()}
        self.selected_ = [terms[at].column for at in kept]
        self.backwards_ = [terms[at].column for at in kept if at in rises and rises[at][rows] @ final.beta < 0]
        self.non_proportional_: list[str] = []
        covariance, to_coefficients = _covariance(likelihood, Z, final), design.to_coefficients(kept)
        self._hazard = None
        if isinstance(likelihood, Timed):
            sets = likelihood.risk_sets(Z, final.beta)
            self._hazard = BaselineHazard.of(likelihood, sets, covariance, to_coefficients)
            to_contributions = final.beta * (design.owner[rows] == np.array(kept)[:, None])
            drifts = non_proportional(likelihood, to_contributions @ likelihood.schoenfeld(Z, sets))
            self.non_proportional_ = [self.selected_[place] for place in np.flatnonzero(drifts)]
        self.sum_of_terms_ = _sum_of_terms(
            [terms[at] for at in kept],
            sample(codes)[kept],
            to_coefficients @ final.beta,
            to_coefficients @ covariance @ to_coefficients.T,
            lost_variance(full, rows, final, likelihood.null_information),
        )
        return self

    @property
    def equation_(self) -> RiskModel:
        """The saved form of a yes-or-no fit. A timed one has `equation_at`."""
        if self._hazard:
            raise AttributeError("A timed model has an equation only at stated horizons: use `equation_at`.")
        return self.sum_of_terms_

    def equation_at(self, horizons: Iterable[float | None]) -> RiskModel:
        """The saved form, which describes no single patient. A yes-or-no fit is the same at every horizon."""
        check_is_fitted(self)
        if not self._hazard:
            return self.sum_of_terms_
        if not (wanted := set(horizons)) or None in wanted:
            raise InputError("A timed model gives a risk by some time: pass a `horizon`.")
        times = sorted(map(checked_horizon, wanted))
        return self.sum_of_terms_.replace(baselines=[self._hazard.at(horizon) for horizon in times])

    def risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """Each patient's probability of the event: for a timed fit, by any `horizon` within the follow-up."""
        return self.equation_at([horizon]).risk(self._as_in_training(X), horizon)

    def predict_interval(self, X: Any, horizon: float | None = None) -> pd.DataFrame:
        """`risk`, `low` and `high`, allowing for the baseline, the terms left out and the patient's blanks."""
        return self.equation_at([horizon]).predict(self._as_in_training(X), horizon)

    def _likelihood(self, X: Any, y: Any, weights: Any) -> tuple[pd.DataFrame, Likelihood]:
        if not isinstance(y, FollowUp):
            frame, outcome, weight = self._training_data(X, y, weights)
            return frame, YesOrNo(outcome, weight)
        common_index(X=X, y=y, sample_weight=weights)
        frame, _, weight = self._training_data(X, y.status == EVENT, weights)
        return frame, Timed(y, weight)

    def _candidates(self, frame: pd.DataFrame, likelihood: Likelihood) -> tuple[tuple[Term, ...], np.ndarray]:
        """The terms, and their codes for the likelihood's patients. Notes the columns that can be no term."""
        require_forced(self.forced, frame)
        if not all(np.shape(each) == (2,) or each in (-1, 0, 1) for each in (self.directions or {}).values()):
            raise InputError("Each of the `directions` must be +1, −1 or a pair of levels.")
        known = frame if len(likelihood.order) == len(frame) else frame.iloc[likelihood.order]
        learned = {str(name): Term.learn(column) for name, column in known.items()}
        terms = [term for term in learned.values() if term]
        check_size(terms, len(known))
        codes = np.array([term.read(frame)[likelihood.order] for term in terms]).reshape(len(terms), len(known))
        self.repeats_ = repeats(terms, codes, self.forced) if terms else {}
        self.left_out_: dict[str, LeftOut] = {name: "constant" for name, term in learned.items() if not term}
        if self.repeats_:
            self.left_out_ |= dict.fromkeys(self.repeats_, "repeats")
            codes = codes[[term.column not in self.repeats_ for term in terms]]
            terms = [term for term in terms if term.column not in self.repeats_]
        if self.curves:
            terms = list(shaped(terms, codes, self.straight, likelihood.null_residuals))
            check_size(terms, len(known))
        return tuple(terms), codes


def _covariance(likelihood: Likelihood, Z: np.ndarray, fit: Posterior) -> np.ndarray:
    """The penalised covariance; a sandwich if the weights differ."""
    covariance = fit.covariance.copy()
    if isinstance(likelihood, Timed):
        covariance[0, 0] = 0
    if not newton.is_weighted(likelihood.weight):
        return covariance
    return covariance @ (likelihood.score_variance(Z, fit.beta) + np.diag(1 / fit.variances)) @ covariance


def _fitted(term: Term, coefficients: np.ndarray, codes: np.ndarray) -> Term:
    """A median is one patient's value, so it is rounded."""
    if term.levels:
        return term.replace(coefficients=coefficients.tolist())
    typical_gap = np.median(abs(term.filled(codes) - term.fill)) or np.ptp(term.span)
    return term.replace(coefficients=coefficients.tolist(), fill=np.clip(rounded(term.fill, typical_gap), *term.span))


def _sum_of_terms(
    terms: list[Term], codes: np.ndarray, coefficients: np.ndarray, covariance: np.ndarray, lost: float
) -> RiskModel:
    parts = np.split(coefficients, np.cumsum([1, *(term.size for term in terms)]))[1:-1]
    return RiskModel(
        intercept=coefficients[0],
        terms=tuple(map(_fitted, terms, parts, codes)),
        covariance=covariance.tolist(),
        selection_variance=lost,
        blanks=Blanks.learn(terms, codes) if terms else None,
    )
