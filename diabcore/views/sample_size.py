"""Whether the cohort is big enough for its predictors."""

import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.evaluation.sample_size import EXPLAINED, MARGIN, OPTIMISM, SHRINKAGE, sample_size_for
from diabcore.formatting import count, plural
from diabcore.views.sheet import Sheet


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
        f"By the criteria of Riley et al. (BMJ 2020;368:m441), assuming a Cox–Snell R² of {size.r_squared:.3f}: "
        f"{EXPLAINED:.0%} of the greatest possible, {size.greatest_r_squared:.2f}. A number is one parameter, and "
        "a category one for each level but the first."
        + (" Follow-up counts up to the horizon." if cohort.follow_up else "")
    )


def sample_size_sheet(cohort: CohortAt) -> Sheet:
    size = sample_size_for(cohort)
    rows = [
        (f"The effects need shrinking by at most {1 - SHRINKAGE:.0%}", size.for_shrinkage),
        (f"Nagelkerke's R² is at most {OPTIMISM} too high", size.for_optimism),
        (f"The overall risk is known to within {MARGIN * 100:.0f} points", size.for_precision),
    ]
    frame = pd.DataFrame(rows, columns=["Criterion", "Patients needed"])
    return Sheet("Sample size", frame, note=f"{sample_size_text(cohort)} {assumptions_text(cohort)}")
