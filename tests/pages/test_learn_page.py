import pytest


def sentences(at):
    assert not at.exception and not at.error
    return [each.proto.body for each in at.get("html") if 'class="lead"' in each.proto.body]


def lesson(app, number):
    at = app("learn")
    chooser = at.segmented_control(key="lesson")
    return chooser.set_value(chooser.options[number - 1]).run()


@pytest.mark.parametrize("number", range(1, 6))
def test_every_slider_changes_what_the_lesson_says_up_to_its_ends(app, number):
    at = lesson(app, number)
    sliders = [("slider", each.key, (each.min, each.max)) for each in at.slider]
    sliders += [("select_slider", each.key, (each.options[0], each.options[-1])) for each in at.select_slider]
    assert sliders and at.get("plotly_chart")
    for kind, key, ends in sliders:
        same_type = type(getattr(at, kind)(key=key).value)
        low, high = (sentences(getattr(at, kind)(key=key).set_value(same_type(end)).run()) for end in ends)
        assert low != high
        assert "nan" not in " ".join(low + high)


def test_each_predictor_has_its_own_cutoffs(app):
    at = lesson(app, 1).radio(key="lesson predictor").set_value("hdl").run()
    assert "mg/dL" in sentences(at)[0]


def test_the_switches_turn_to_the_sound_method(app):
    assert "Allowing for the search" in sentences(lesson(app, 2).toggle[0].set_value(True).run())[0]
    assert "give or take chance" in sentences(lesson(app, 4).radio[0].set_value("After splitting").run())[0]
