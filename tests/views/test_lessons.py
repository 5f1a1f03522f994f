import re

import numpy as np
import pytest

from diabcore.study.analysis import open_sample
from diabcore.views.lessons import results as lessons


@pytest.mark.parametrize("column", lessons.CUT_PREDICTORS)
def test_the_improvement_is_what_a_student_works_out_at_the_printed_cutoff(column):
    analysis = open_sample("screening")
    cohort, profile = analysis.cohort(analysis.targets[0]).get(), lessons.cutoff_profile(column)
    measured = cohort.X[column].notna().to_numpy()
    y = cohort.y[measured]
    for position in (20, 21, 22):
        cutoff, fall = re.match(
            r"Up to (\S+) .* falls by (\S+)\. ", lessons.cutoff_sentence(profile, position)
        ).groups()
        left = cohort.X[column].to_numpy()[measured] <= float(cutoff)
        whole, below, above = (2 * each.var() for each in (y, y[left], y[~left]))
        assert float(fall) == pytest.approx(whole - left.mean() * below - (~left).mean() * above, rel=0.006)


def test_only_the_adjusted_p_value_keeps_its_promise_on_noise():
    assert np.mean(lessons.noise_trees(3, adjust=False) > 1) > 0.7
    assert np.mean(lessons.noise_trees(3, adjust=True) > 1) < 0.09


@pytest.mark.parametrize("prevalence", [0.01, 0.3])
def test_prevalence_moves_the_predictive_value_as_bayes_says(prevalence):
    usual, result = lessons.screening(0.2, 0.1).measures, lessons.screening(0.2, prevalence)
    true, false = prevalence * usual["sensitivity"], (1 - prevalence) * (1 - usual["specificity"])
    assert result.measures["ppv"] == pytest.approx(true / (true + false))
    assert result.people[:, 1] == pytest.approx([1000 * false, 1000 * true])


def test_only_the_faulty_order_predicts_noise_and_overshoots():
    faulty, sound = lessons.oversampled(True, 0.13), lessons.oversampled(False, 0.13)
    assert faulty.auc.value > 0.95 and faulty.risk.mean() > 0.45
    assert sound.auc.low < 0.5 < sound.auc.high
    assert sound.risk.mean() == pytest.approx(0.13, abs=0.02)


def test_the_balancing_factor_changes_who_ranks_first():
    assert "values offset" in lessons.balance_sentence(lessons.three_patients(1))
    assert "no longer offset" in lessons.balance_sentence(lessons.three_patients(3))


def test_aucs_vary_with_the_square_root_of_the_sample():
    assert lessons.sampled_aucs(50)["fcp"].std() / lessons.sampled_aucs(200)["fcp"].std() == pytest.approx(2, rel=0.2)


def test_a_plain_fit_on_few_patients_overfits_and_shrinkage_mends_it():
    plain, shrunk = (lessons.small_clinic(150, shrink) for shrink in (False, True))
    assert plain.seen.auc.value - plain.unseen.auc.value > 0.08
    assert plain.unseen.calibration_slope.value < 0.6 < shrunk.unseen.calibration_slope.value
    assert shrunk.unseen.skill > plain.unseen.skill
    assert lessons.small_clinic(2000, False).unseen.calibration_slope.value > 0.8
