import pytest

from diabcore.clinic.goals import GoalsFile, PatientChoices


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def run(at):
    at.session_state["patient view"], at.session_state["goals"] = "Priorities", True
    assert not at.run().exception
    return at


@pytest.fixture
def at(app, clinic_analysis):
    at = app("patient", clinic_analysis)
    at.session_state.tab.consultation.load({"age": 50, "hba1c": 7.4})
    return run(at)


def test_the_next_patient_keeps_the_clinics_goals_and_none_of_the_last_ones_choices(at):
    tab = at.session_state.tab
    for label in ("Show the risk", "Asian limits"):
        box = labelled(at.checkbox, label)
        box.set_value(not box.value)
        run(at)
    labelled(at.number_input, "Level").set_value(8)
    assert run(at) and tab.consultation.choices == PatientChoices(
        asian_limits=True, show_risk=False, changes={"adult": {"hba1c": 8}}
    )
    labelled(at.radio, "Change them for").set_value("The whole clinic")
    labelled(run(at).number_input, "Level").set_value(7.5)
    labelled(run(at).button, "New patient").click()
    run(at).session_state.tab.consultation.load({"age": 50})
    assert labelled(run(at).checkbox, "Show the risk").value
    assert tab.consultation.choices == PatientChoices()
    assert tab.goals.changes == {"adult": {"hba1c": 7.5}}


def test_an_unsafe_goal_is_refused(at):
    labelled(at.number_input, "Level").set_value(5)
    assert "must be from" in run(at).error[0].value
    assert not at.session_state.tab.consultation.choices.changes


def test_a_tab_starts_with_the_goals_that_the_server_names(app, clinic_analysis, monkeypatch, tmp_path):
    goals = GoalsFile(contact="Ward 4")
    (tmp_path / "goals.json").write_text(goals.to_json())
    monkeypatch.setenv("DIABCORE_GOALS", str(tmp_path / "goals.json"))
    assert run(app("patient", clinic_analysis)).session_state.tab.goals == goals
