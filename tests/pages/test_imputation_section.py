from diabcore.study.analysis import open_sample
from diabcore.views.cohort.imputation import methods_text


def test_the_method_decides_who_is_in_and_what_is_filled(app):
    at = app("cohort", open_sample("simulated"))
    tab = at.session_state.tab
    blanks = tab.analysis.cohort(tab.target).get().X
    for method, values in (("median", 1), ("missforest", blanks["hba1c"].isna().sum())):
        at.radio(key="imputation method").set_value(method).run()
        filled = tab.analysis.imputed(tab.target).get()
        assert filled.notna().all(axis=None)
        assert filled["hba1c"][blanks["hba1c"].isna()].nunique() == values
    at.radio(key="imputation method").set_value("complete").run()
    assert len(tab.analysis.cohort(tab.target).get().y) == len(blanks.dropna())
    assert "left out" in methods_text(tab.analysis, tab.target)


def test_the_comparison_waits_for_its_button(app):
    at = app("cohort", open_sample("simulated").changed(seed=7, imputation={"method": "complete"}))

    def shown():
        return any("RMSE / range" in each.proto.body for each in at.get("html"))

    assert not shown()
    at.button(key="start Comparing the methods").click().run()
    assert shown() and not at.exception


def test_a_cohort_without_blanks_is_asked_nothing(app):
    at = app("cohort", open_sample("retinopathy"))
    assert not at.exception
    assert "imputation method" not in [each.key for each in at.radio]
