"""A model file brought to the risks of the cohort that validated it."""

from diabcore.clinic.external import External, ExternalValidation
from diabcore.clinic.model_file import HorizonResults, ModelFile, OutcomeModel, Performance
from diabcore.evaluation.result import Validation
from diabcore.models.recalibration import Observed, recalibrated
from diabcore.models.risk import RiskModel


def updated(file: ModelFile, validated: ExternalValidation, with_slope: bool = False) -> ModelFile:
    """The level of risk, and on request its spread. The tree and FCP keep the first cohort's figures."""

    def update(model: OutcomeModel) -> OutcomeModel:
        # Horizons that were added for the validation belong to the one equation that had baselines to add them to.
        own = {at.horizon for at in model.horizons}
        results = [
            result
            for result in validated.results
            if result.model.whole.name == model.name and own <= {at.horizon for at in result.model.whole.horizons}
        ]
        return _updated(results, with_slope) if results else model

    return file.replace(models=[update(model) for model in file.models])


def _updated(results: list[External], with_slope: bool) -> OutcomeModel:
    whole, by_horizon = results[0].model.whole, {result.model.at.horizon: result for result in results}
    observed = {
        horizon: Observed(result.validation.risk, result.validation.truth, result.validation.weights)
        for horizon, result in by_horizon.items()
    }
    equation = recalibrated(whole.equation, observed, with_slope)
    horizons = [
        _with_results(at, by_horizon[at.horizon], equation, with_slope) if at.horizon in by_horizon else at
        for at in whole.horizons
    ]
    return whole.replace(equation=equation, horizons=horizons)


def _with_results(at: HorizonResults, result: External, equation: RiskModel, with_slope: bool) -> HorizonResults:
    if result.is_flattered:  # its held-out figures are the honest ones
        return at.replace(shifted_to=result.centre)
    what = "level and slope" if with_slope else "level"
    method = f"External validation, on the patients to whom its {what} had been fitted"
    after = Validation.of(result.cohort.y, equation.risk(result.cohort.X, at.horizon), result.cohort.weight, method)
    return at.replace(shifted_to=result.centre, performance=Performance.of(after), awaits_validation=False)
