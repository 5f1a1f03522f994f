import pytest

from diabcore.study.analysis import open_sample

AGE = {"column": "age", "best": 40, "worst": 80}
SMOKING = {"column": "smoking", "levels": {"Never": 0, "Former": 0.5, "Current": 1}}


@pytest.fixture
def page(app):
    return lambda *children: app("fuzzy", open_sample("heart").changed(fcp={"children": children}))


def widget(at, kind, label):
    return next(each for each in at.get(kind) if each.label.replace("\\", "").startswith(label))


def choose(at, member):
    return at.selectbox(key="fcp member").set_value(member).run()


def spec(at):
    assert not at.exception
    return at.session_state.tab.study.fcp


def answer(at):
    return next(each.proto.body for each in at.get("html") if 'class="lead"' in each.proto.body)


def captions(at):
    return " ".join(each.value for each in at.caption)


def test_an_edit_moves_the_comparison_and_marks_it_optimistic_until_undone(app):
    at = app("fuzzy")
    fitted = answer(at)
    assert "HbA1c (25%)" in fitted and "optimistic" not in fitted and "interval" in captions(at)
    widget(choose(at, "indicator hba1c"), "number_input", "Relative weight").set_value(5).run()
    assert "HbA1c (87%)" in answer(at) and "optimistic" in answer(at)  # 5 / (5 + 0.75)
    widget(at, "button", "Start again").click().run()
    assert (spec(at), answer(at)) == (None, fitted)


def test_an_invalid_value_is_refused_by_label_and_the_model_stays(page):
    at = choose(page(AGE), "indicator age")
    widget(at, "number_input", "Best").set_value(80).run()
    assert "“Age” must differ" in at.error[0].value
    assert widget(at, "number_input", "Best").value == spec(at).children[0].best == 40


def test_edits_that_arrive_together_are_all_kept(page):
    at = choose(page(AGE), "indicator age")
    widget(at, "number_input", "Best").set_value(30)
    widget(at, "number_input", "Worst").set_value(90).run()
    assert spec(at).children[0].ends == (30, 90)


def test_a_hierarchy_is_built_and_taken_apart(page):
    at = page(AGE, SMOKING)
    at.text_input(key="fcp group name").set_value("Habits")
    at.multiselect(key="fcp group members").set_value(["indicator smoking"])
    widget(at, "button", "Group them").click().run()
    widget(at, "slider", "Balancing factor").set_value(3.0).run()
    widget(at, "selectbox", "Predictor to add").set_value("waist").run()
    widget(at, "button", "Add").click().run()
    widget(at, "number_input", "Measurement error").set_value(2).run()
    habits = spec(at).children[1]
    assert (habits.name, habits.p) == ("Habits", 3)
    assert [(each.column, each.error) for each in habits.children] == [("smoking", 0), ("waist", 2)]

    widget(at, "selectbox", "Part of").set_value("Overall").run()
    choose(at, "group Habits")
    widget(at, "text_input", "Name").set_value("Tobacco").run()
    assert [each.name for each in spec(at).children] == ["age", "Tobacco", "waist"]
    widget(at, "button", "Ungroup").click().run()
    widget(choose(at, "indicator age"), "button", "Swap").click().run()
    assert spec(at).children[0].ends == (80, 40)
    widget(at, "button", "Remove").click().run()
    assert [each.name for each in spec(at).children] == ["smoking", "waist"]


def test_the_papers_table_lands_on_the_matching_columns(page):
    at = widget(page(SMOKING), "button", "Use the paper").click().run()
    assert {each.column: each.ends for each in spec(at).children} == {"bmi": (19, 58), "age": (21, 81)}


def test_a_column_that_the_file_lacks_is_named_and_can_be_removed(page):
    at = page({"column": "ldl", "best": 1, "worst": 2}, AGE)
    assert "“ldl”" in at.error[0].value
    widget(at, "button", "Remove what does not fit").click().run()
    assert not at.error and "Age (100%)" in answer(at)


def test_a_new_level_can_be_given_a_value(page):
    at = page({"column": "smoking", "levels": {"Never": 0, "Current": 1}})
    assert "“Former”" in at.error[0].value
    widget(choose(at, "indicator smoking"), "number_input", "Former").set_value(0.4).run()
    assert not at.error and spec(at).children[0].levels["Former"] == 0.4
