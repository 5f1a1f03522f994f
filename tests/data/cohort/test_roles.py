import numpy as np
import pandas as pd
import pytest

from diabcore.data.cohort.settings import Unanswered
from diabcore.errors import InputError
from tests.data.cohorts import ILL, clinic, cohort_of, exclusions, named_outcome, study_of


def graded(**counts):
    return clinic(sum(counts.values())).assign(ill=np.repeat(list(counts), list(counts.values())))


def described(frame):
    return study_of(frame).described.get()


def test_an_unknown_outcome_is_left_out_and_not_counted_as_healthy():
    frame = graded(Yes=30, No=70, Unknown=15, UNK=10)
    cohort = cohort_of(frame, named_outcome(described(frame), "ill"))
    assert (cohort.rate.value, exclusions(cohort.flow)) == (0.3, {"Outcome unknown": 25})


@pytest.mark.parametrize(("answer", "patients"), [({"unknown": ["onbekend"]}, 100), ({"non_event": ["Onbekend"]}, 125)])
def test_a_level_that_is_not_evident_is_asked_about_by_name(answer, patients):
    frame = graded(Ja=30, Nee=70, Onbekend=25)
    with pytest.raises(Unanswered, match="also holds “Onbekend”") as asked:
        named_outcome(described(frame), "ill")
    assert {"non_event", "unknown"} <= set(asked.value.settings)
    cohort = cohort_of(frame, named_outcome(described(frame), "ill", **answer))
    assert (len(cohort.y), cohort.events) == (patients, 30)


def test_neither_of_two_unfamiliar_levels_is_taken_for_the_healthy_one():
    with pytest.raises(Unanswered, match="“klar” and “offen”"):
        named_outcome(described(graded(krank=30, klar=70, offen=9)), "ill", ["krank"])


@pytest.mark.parametrize("heading", ["censored", "Zensiert", "is_alive", "no_retinopathy", "eventFree", "打ち切り"])
def test_yes_is_not_assumed_to_be_the_event_under_an_inverted_heading(heading):
    frame = clinic().rename(columns={"ill": heading})
    with pytest.raises(Unanswered, match="not evident which level"):
        named_outcome(described(frame), heading)
    assert named_outcome(described(frame), heading, ["0"]).event == ("No",)


@pytest.mark.parametrize("heading", ["retinopathy", "non_fatal_mi", "Non-proliferative retinopathy", "sensory_loss"])
def test_an_ordinary_heading_needs_no_question(heading):
    assert named_outcome(described(clinic().rename(columns={"ill": heading})), heading).event == ("Yes",)


def test_a_rule_treats_an_unknown_level_as_it_does_a_blank():
    frame = graded(Yes=30, No=70, Unknown=40).assign(foot=["Yes", "No"] * 70)
    conditions = [{"column": name, "levels": ["Yes"]} for name in ("ill", "foot")]
    cohort = cohort_of(frame, {"kind": "rule", "name": "Either", "conditions": conditions})
    assert (cohort.events, exclusions(cohort.flow)) == (30 + 35 + 20, {"Outcome unknown": 20})


def test_a_third_status_is_asked_about_and_can_take_any_role():
    frame = clinic(120).assign(t=np.random.default_rng(0).uniform(1, 9, 120), ill=[0, 0, 1, 2] * 30)
    with pytest.raises(Unanswered, match=r"also holds “2”.*a competing event"):
        named_outcome(described(frame), "ill", ["1"], time="t")
    for role, expected in {"competing": [60, 30, 30], "non_event": [90, 30], "unknown": [60, 30]}.items():
        outcome = named_outcome(described(frame), "ill", ["1"], time="t", horizons=[6], **{role: ["2"]})
        assert np.bincount(cohort_of(frame, outcome).truth.status).tolist() == expected


def test_a_rare_level_is_named_in_the_question_but_not_for_a_report_or_in_the_answer():
    frame = graded(Yes=30, No=70, moved_to_prison=1)
    analysis = study_of(frame, ILL)
    assert "prison" in analysis.refusal(analysis.targets[0])
    assert "holds 1 rare level" in analysis.refusal(analysis.targets[0], discreet=True)
    assert len(cohort_of(frame, {**ILL, "rare_levels": "unknown"}).y) == 100


def test_a_level_cannot_have_two_roles():
    with pytest.raises(InputError, match="two meanings"):
        study_of(pd.DataFrame(), {**ILL, "unknown": ["Yes"]})


@pytest.mark.parametrize("tick", ["X", "1", "yes"])
def test_a_blank_can_mean_no_where_only_the_event_is_ticked(tick):
    ticked = clinic().assign(ill=lambda rows: np.where(rows.ill == "Yes", tick, ""))
    cohort = cohort_of(ticked, {**ILL, "event": [tick], "non_event": [""]})
    assert cohort.y.tolist() == (clinic().ill == "Yes").tolist()
