"""How many patients a new risk model needs, by the criteria of Riley et al. (BMJ 2020;368:m441).

The Data page shows this, so it loads no statistics library.
"""

import math
from dataclasses import dataclass

import numpy as np

from diabcore.data.cohort.cohort import CohortAt

EXPLAINED = 0.15  # of the greatest possible R², which the paper suggests where no earlier model is a guide
SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
_Z = 1.96


@dataclass(frozen=True)
class SampleSize:
    parameters: int
    r_squared: float  # Cox and Snell's, as assumed
    greatest_r_squared: float
    for_shrinkage: int  # so that the effects need shrinking by 10% at most
    for_optimism: int  # so that Nagelkerke's R² is at most 0.05 too high
    for_precision: int  # so that the overall risk is known to within 5 points

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_precision)


def binary_sample_size(parameters: int, share: float, explained: float = EXPLAINED) -> SampleSize:
    """For an outcome that `share` of the patients have."""
    log_likelihood = share * math.log(share) + (1 - share) * math.log(1 - share)
    return _sample_size(parameters, log_likelihood, explained, (_Z / MARGIN) ** 2 * share * (1 - share))


def timed_sample_size(
    parameters: int, rate: float, follow_up: float, horizon: float, explained: float = EXPLAINED
) -> SampleSize:
    """For `rate` events in each unit of time, among patients who are followed for `follow_up` on average."""
    events = rate * follow_up
    # With a constant rate, the lower end of the risk's interval is the farther one.
    rate_margin = math.log1p(MARGIN * math.exp(min(rate * horizon, 50))) / horizon
    return _sample_size(
        parameters, events * math.log(events) - events, explained, (_Z / rate_margin) ** 2 * rate / follow_up
    )


def sample_size_for(cohort: CohortAt) -> SampleSize:
    """A number has one parameter, and a category one for each level but the first. Follow-up ends at the horizon."""
    levels = [column.nunique() if column.dtype == "category" else 2 for _, column in cohort.X.items()]
    parameters, share = sum(levels) - len(levels), cohort.events / len(cohort.y)
    if cohort.follow_up is None:
        return binary_sample_size(parameters, share)
    horizon = cohort.follow_up.horizon
    followed = float(np.minimum(cohort.follow_up.whole.time, horizon).mean())
    return timed_sample_size(parameters, share / followed, followed, horizon)


def _sample_size(parameters: int, log_likelihood: float, explained: float, for_precision: float) -> SampleSize:
    """`log_likelihood` is one patient's, under a model with no predictors."""
    greatest = -math.expm1(2 * log_likelihood)
    r_squared = explained * greatest

    def patients(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r_squared / shrinkage)))

    for_optimism = patients(explained / (explained + OPTIMISM))
    return SampleSize(parameters, r_squared, greatest, patients(SHRINKAGE), for_optimism, math.ceil(for_precision))
