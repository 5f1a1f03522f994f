"""Whether the cohort is big enough for its predictors."""

import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.evaluation.sample_size import EXPLAINED, MARGIN, OPTIMISM, SHRINKAGE, sample_size_for
from diabcore.formatting import count, decimals, plural
from diabcore.views.sheet import Sheet

_SOURCE = "Riley et al. (BMJ 2020;368:m441)"


def sample_size_text(cohort: CohortAt) -> str:
    size, patients = sample_size_for(cohort), len(cohort.y)
    text = (
        f"With {plural(size.parameters, 'parameter')}, a model of “{cohort.target.title}” needs about "
        f"{count(size.needed)} patients. This cohort has {count(patients)}"
    )
    if patients >= size.needed:
        return f"{text}, which is enough."
    if patients < size.for_precision:
        return f"{text}, too few even to fix the overall risk to within {MARGIN * 100:.0f} points."
    supported = size.parameters * patients // size.needed
    return f"{text}, enough for {plural(supported, 'parameter') if supported else 'none'}."


def assumptions_text(cohort: CohortAt) -> str:
    size = sample_size_for(cohort)
    return (
        f"By the criteria of {_SOURCE}, assuming a Cox–Snell R² of {size.r_squared:.3f}: "
        f"{EXPLAINED:.0%} of the greatest possible, {size.greatest_r_squared:.2f}. {_counting_text(cohort)}"
    )


def sample_size_sheet(cohort: CohortAt) -> Sheet:
    size = sample_size_for(cohort)
    shares = {"R² assumed": size.r_squared, "Greatest R²": size.greatest_r_squared}
    needed = {
        "For shrinkage": size.for_shrinkage,
        "For optimism": size.for_optimism,
        "For the risk": size.for_precision,
    }
    note = (
        f"Patients needed by the criteria of {_SOURCE}: the effects need shrinking by at most {1 - SHRINKAGE:.0%}, "
        f"Nagelkerke's R² is at most {OPTIMISM} too high, and the overall risk is known to within "
        f"{MARGIN * 100:.0f} points. The Cox–Snell R² assumed is {EXPLAINED:.0%} of the greatest possible. "
        + _counting_text(cohort)
    )
    frame = pd.DataFrame([{"Parameters": size.parameters, **shares, **needed}])
    return Sheet("Sample size", frame, dict.fromkeys(shares, decimals(3)), note)


def _counting_text(cohort: CohortAt) -> str:
    text = "A number is one parameter, even if it is given a curve, and a category one for each level but the first."
    return f"{text} Follow-up counts up to the horizon." if cohort.follow_up else text
