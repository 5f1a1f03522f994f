import numpy as np
import pytest
from scipy.special import expit

from diabcore.clinic.model_file import Performance
from diabcore.evaluation.result import Validation
from diabcore.views.worth import worth_sentence
from tests.cohorts import with_changes


def judged(clinic_model, distort, patients=4000):
    rng = np.random.default_rng(0)
    truth = rng.normal(-1.5, 1, patients)
    result = Validation.of(rng.random(patients) < expit(truth), expit(distort(truth, rng)))
    return with_changes(clinic_model.targets[0], {"performance": Performance.of(result)})


@pytest.mark.parametrize(
    ("distort", "verdict", "is_printed"),
    [
        (lambda truth, _: truth, "can be taken at face value", True),
        (lambda truth, _: -1.65 + 1.6 * (truth + 1.5), "too extreme", True),
        (lambda truth, _: -1.3 + 0.5 * (truth + 1.5), "too close to the average", True),
        (lambda truth, _: truth + 0.5, "too high on the whole", True),
        (lambda truth, _: truth + 0.15, "as a guide", True),
        (lambda truth, rng: rng.permutation(truth), "no better than giving everyone the average", False),
    ],
)
def test_the_verdict_names_what_is_wrong_with_the_risks(clinic_model, distort, verdict, is_printed):
    model = judged(clinic_model, distort)
    assert verdict in worth_sentence(model) and "AUC" in worth_sentence(model)
    assert model.risk_may_be_printed == is_printed


def test_a_small_cohort_cannot_vouch_for_the_risks(clinic_model):
    assert "as a guide" in worth_sentence(judged(clinic_model, lambda truth, _: truth, patients=150))


def test_printing_waits_for_validation_but_a_model_from_elsewhere_is_only_labelled(clinic_model):
    pending = with_changes(clinic_model.targets[0], {"performance": None, "awaits_validation": True})
    published = with_changes(clinic_model.targets[0], {"performance": None})
    assert not pending.risk_may_be_printed
    assert published.risk_may_be_printed and worth_sentence(published).startswith("Not checked here")
