"""What a model is worth, in plain words: how well it ranks, and whether its risks can be taken at face value."""

from diabcore.clinic.model_file import Performance, TargetModel
from diabcore.estimate import Estimate
from diabcore.formatting import decimals, interval, percent

_SLOPES = (0.8, 1.25)  # of calibration: within these, a risk of 30% in a cohort at 15% is off by under 5 points
_FAR_SLOPES = (0.6, 1.67)
_LEVEL = 0.2  # in log-odds: a fifth too high or too low


def worth_sentence(model: TargetModel) -> str:
    performance = model.at.performance
    if model.at.awaits_validation:
        return "This model has not been validated yet, so its risks cannot be taken at face value."
    if performance is None:
        return (
            "Not checked here: how well this model ranks your patients, and whether its risks fit them, is not known."
        )
    if performance.skill is None:
        return f"Not checked here. Its file gives {_auc(performance.auc)}, and nothing on whether its risks are right."
    return f"{ranking_sentence(performance.auc)} {face_value_sentence(performance)}"


def ranking_sentence(auc: Estimate, subject: str = "the model") -> str:
    if not auc.low > 0.5:
        return f"In patients it had not seen, {subject} did not rank clearly better than chance: {_auc(auc)}."
    return (
        f"Shown a new patient with the outcome and one without, {subject} picks the right one "
        f"{percent(auc.value, 0)} of the time: {_auc(auc)}."
    )


def face_value_sentence(performance: Performance) -> str:
    slope, level = performance.slope, performance.intercept
    if slope is None or level is None or not (performance.skill or 0) > 0:
        return "Its risks are no better than giving everyone the average, so do not take them at face value."
    faults = []
    if slope.value < _FAR_SLOPES[0] or (slope.value < _SLOPES[0] and slope.high < 1):
        faults.append("too extreme")
    if slope.value > _FAR_SLOPES[1] or (slope.value > _SLOPES[1] and slope.low > 1):
        faults.append("too close to the average")
    sure_error = abs(level.value) if level.low * level.high > 0 else 0
    if sure_error > _LEVEL:
        faults.append("too low on the whole" if level.value > 0 else "too high on the whole")
    if faults:
        return f"Its risks are {' and '.join(faults)}, so do not take them at face value."
    has_slope = _SLOPES[0] <= slope.value <= _SLOPES[1] and _FAR_SLOPES[0] <= slope.low <= slope.high <= _FAR_SLOPES[1]
    if not has_slope or sure_error > _LEVEL / 2:
        return "Its risks roughly match what happened, so take them as a guide rather than at face value."
    return "Its risks match what happened, and can be taken at face value in similar patients."


def _auc(auc: Estimate) -> str:
    return f"AUC {interval(auc, decimals(2))}"
