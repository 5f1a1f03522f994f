"""Fuzzy Composite Programming as a scikit-learn classifier."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from diabcore.errors import CannotFit, InputError
from diabcore.formatting import listing, rounded_outwards
from diabcore.models.estimator import RiskClassifier, one_thread
from diabcore.models.fcp.model import FcpModel, rank_index, values_of
from diabcore.models.fcp.spec import Group, Indicator, Member
from diabcore.models.inputs import as_frame
from diabcore.models.terms import RiskDirection

_PRIOR_PATIENTS = 10  # at the cohort's rate, added to each level, so that a rare one cannot set the scale
_RIDGE = 0.01  # just enough to keep slopes finite under separation
_QUANTILES = (np.arange(200) + 0.5) / 200


class FcpClassifier(RiskClassifier):
    """Ranks patients by the index U, from 0 to 1; a larger index means more risk (Ghosh; Chen 1985).

    `spec` is a group, `{name, p, weight, children}`, whose children are groups, numeric indicators
    `{column, best, worst, weight, error}` or qualitative ones `{column, levels, weight}`. Without one,
    ends and weights are fitted. U is no probability: `predict_proba` maps it to one.

    Parameters
    ----------
    spec : the top group, as above, or None to fit one.
    directions : for a fitted one, which way is worse, by column: +1 for higher, −1 for lower, or a category's
        (best, worst) levels. An indicator that runs the other way gets no weight. The data decide for the rest.
    groups : for a fitted one, the name of the group that a column starts in, if another with weight joins it.

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X = pd.DataFrame({"hba1c": [6, 7, 8, 9, 10, 11]})
    >>> spec = {"children": [{"column": "hba1c", "best": 6, "worst": 11}]}
    >>> index = dc.FcpClassifier(spec).fit(X, [0, 0, 1, 0, 1, 1]).index(X)
    >>> index.argsort().tolist()
    [0, 1, 2, 3, 4, 5]
    """

    def __init__(
        self,
        spec: Group | Mapping[str, Any] | None = None,
        directions: Mapping[str, RiskDirection] | None = None,
        groups: Mapping[str, str] | None = None,
    ) -> None:
        self.spec, self.directions, self.groups = spec, directions, groups

    @one_thread()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weight = self._training_data(X, y, sample_weight)
        weight = weight / weight[weight > 0].mean()
        if self.spec is None:
            model = _fitted_model(X, y, weight, self.directions or {}, self.groups or {})
        else:
            model = _with_percentiles(Group.parse(self.spec), X)
        index = model.index(X)
        self.model_ = model.replace(index_quantiles=np.sort(np.quantile(index, _QUANTILES)).tolist())
        # A slope above 0 keeps the risk in the order of the index, even if that order is wrong.
        self.intercept_, (self.slope_,) = _rising_logistic(index[None], y, weight, least=1e-3)
        return self

    def index(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        return self.model_.index(X)

    def risk(self, X: Any) -> np.ndarray:
        return expit(self.index(X) * self.slope_ + self.intercept_)


def suggested_indicator(
    column: pd.Series, y: np.ndarray, weight: np.ndarray, known: RiskDirection | None = None
) -> Indicator | None:
    """A column's indicator, pointing the `known` way or else the way that risk rises. None if nothing varies."""
    is_number = pd.api.types.is_numeric_dtype(column)
    codes, levels = (column.to_numpy(float), ()) if is_number else pd.factorize(column.array, sort=True)
    seen = ~np.isnan(codes) if is_number else codes >= 0
    codes, y, weight = codes[seen], y[seen], weight[seen]
    if not len(codes) or not np.ptp(codes):
        return None
    excess = weight * (y - weight @ y / (weight.sum() or 1))
    if not is_number:
        rates = np.bincount(codes, excess) / (np.bincount(codes, weight) + _PRIOR_PATIENTS)
        values = dict(zip(levels, ((rates - rates.min()) / (np.ptp(rates) or 1)).round(3).tolist(), strict=True))
        if isinstance(known, tuple) and set(known) <= set(levels):
            values |= zip(known, (0.0, 1.0), strict=True)
        return Indicator(column=str(column.name), levels=values)
    low, high = np.percentile(codes, [5, 95])
    if low == high:
        low, high = rounded_outwards(codes.min(), codes.max())
    rises = known > 0 if isinstance(known, int) else excess @ codes.clip(low, high) >= 0
    best, worst = (low, high) if rises else (high, low)
    return Indicator(column=str(column.name), best=best, worst=worst)


def _fitted_model(
    X: pd.DataFrame,
    y: np.ndarray,
    weight: np.ndarray,
    directions: Mapping[str, RiskDirection],
    groups: Mapping[str, str],
) -> FcpModel:
    indicators = [each for name in X if (each := suggested_indicator(X[name], y, weight, directions.get(name)))]
    if not indicators:
        raise CannotFit("FCP needs at least one predictor that varies between patients.")
    even = _with_percentiles(Group(children=tuple(indicators)), X)
    scores = np.empty((len(indicators), len(X)))
    for row, indicator in zip(scores, indicators, strict=True):
        row[:] = rank_index(even.scores(indicator, X))
    _, slopes = _rising_logistic(scores, y, weight, least=0)
    if slopes.any():
        pairs = zip(indicators, slopes / slopes.sum(), strict=True)
        indicators = [indicator.replace(weight=share) for indicator, share in pairs]
    spec = _in_groups(sorted(indicators, key=lambda indicator: -indicator.weight), groups)
    return FcpModel(spec=spec, if_missing={each.column: even.if_missing[each.column] for each in spec.weighted()})


def _in_groups(indicators: list[Indicator], groups: Mapping[str, str]) -> Group:
    """A group carries its members' weights, so at p = 1 the grouping changes no index.

    It takes two members with weight: alone in a group, a member's weight and the group's p would do nothing.
    """
    weighted = Counter(groups[each.column] for each in indicators if each.weight and each.column in groups)
    names = [name for name, size in weighted.items() if size > 1]
    members: list[Member] = [each for each in indicators if groups.get(each.column) not in names]
    for name in names:
        children = tuple(each for each in indicators if groups.get(each.column) == name)
        members.append(Group(name=name, weight=sum(each.weight for each in children), children=children))
    return Group(children=tuple(sorted(members, key=lambda member: -member.weight)))


def _with_percentiles(spec: Group, X: pd.DataFrame) -> FcpModel:
    """The model, with the cohort's spread standing in for a blank."""
    if_missing = {}
    for indicator, (_, column) in zip(spec.weighted(), as_frame(X, FcpModel(spec=spec).columns).items(), strict=True):
        values = values_of(indicator, column)
        blank = np.isnan(values)
        if indicator.levels and len(strangers := column.array[blank].dropna()):
            named = listing(f"“{level}”" for level in pd.unique(strangers)[:5])
            raise InputError(f"The FCP model gives no value to {named} in “{indicator.column}”.")
        if not blank.all():
            if_missing[indicator.column] = np.percentile(values[~blank], [5, 25, 75, 95]).tolist()
    return FcpModel(spec=spec, if_missing=if_missing)


def _rising_logistic(scores: np.ndarray, y: np.ndarray, weight: np.ndarray, least: float) -> tuple[float, np.ndarray]:
    """Intercept and slopes of a logistic regression on the rows of `scores`; no slope is below `least`."""
    total = weight.sum()
    centre = scores @ weight / total

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = beta[1:]
        log_odds = beta[0] - slopes @ centre + slopes @ scores
        residual = weight * (expit(log_odds) - y)
        value = weight @ (np.logaddexp(0, log_odds) - y * log_odds) + _RIDGE / 2 * slopes @ slopes
        gradient = np.r_[residual.sum(), scores @ residual - centre * residual.sum() + _RIDGE * slopes]
        return value / total, gradient / total

    start = np.r_[logit(weight @ y / total), np.full(len(scores), least)]
    bounds = [(None, None)] + [(least, None)] * len(scores)
    found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "gtol": 1e-7})
    beta = found.x
    # The line search also gives up at the minimum, when rounding hides any gain; the gradient tells which it was.
    held = np.r_[False, beta[1:] <= least] & (found.jac > 0)
    if not (found.success or abs(found.jac[~held]).max() < 1e-5):
        raise CannotFit("FCP's weights did not converge.")
    return float(beta[0] - beta[1:] @ centre), beta[1:]
