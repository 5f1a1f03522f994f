from diabcore.study.study_file import open_study, study_json
from tests.cohorts import analysis_of, clinic


def test_the_page_offers_five_files_and_keeps_what_is_added_in_the_study(app):
    at = app("report", analysis_of(clinic(200), comparison={"models": ["tree"], "resampling": {"folds": 3}}))
    assert [button.disabled for button in at.main.button] == [False] * 5
    at.button_group(key="report extras").set_value(["grid"]).run()
    assert open_study(study_json(at.session_state.tab.analysis).encode()).study.report_extras == ("grid",)
