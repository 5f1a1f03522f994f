"""The alerts as tables, for the calculator: the value at which each begins, by age and by a few answers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby, product
from typing import Any

from diabcore.clinic.goals import AlertRule, guidelines, limit_in
from diabcore.clinic.measure import Measure, variable_for
from diabcore.clinic.model_file import ModelFile
from diabcore.clinic.priorities import alert_levels
from diabcore.data.meaning.related import implied, is_female
from diabcore.data.meaning.vocabulary import concepts
from diabcore.views.patient.priorities import name_of

_AGES = (-1, *range(121))  # -1 stands for an age that is not given
_OLDEST = 90  # as on the Patient page, a creatinine is judged at its worst where the age or the sex is not given
_TREATMENTS = ("insulin_use", "tablets")


def alert_tables(file: ModelFile, measures: Mapping[str, Measure]) -> dict[str, Any]:
    """A table's `cases` go from the answers to `given`, and then from a unit, to steps of (from age, limit)."""
    asked = {each.concept.key: each for each in measures.values() if each.concept}
    tables = []
    for rule in guidelines().alerts:
        watched = [each for each in measures.values() if each.concept and each.concept.key in rule.concepts]
        by_creatinine = "egfr" in rule.concepts and not watched and "creatinine" in asked
        keys = ("sex",) if by_creatinine else _TREATMENTS if rule.only == "treated" else ()
        given = {key: asked[key].variable for key in keys if key in asked}
        for measure in [asked["creatinine"]] if by_creatinine else watched:
            cases = {}
            for levels in product(*((*variable.levels, "") for variable in given.values())):
                answers = dict(zip(given, levels, strict=True))
                cases["\n".join(levels)] = {
                    unit: list(_steps(rule, replace(measure, chosen_unit=unit), answers, file.assumes_diabetes))
                    for unit in measure.units
                }
            is_low = rule.test == "below" and not by_creatinine
            tables.append(
                {
                    "column": measure.variable.name,
                    "band": rule.when,
                    "text": f"{name_of(str(measure.variable.concept))} … is too {'low' if is_low else 'high'}",
                    "sign": -1 if is_low else 1,
                    "given": [variable.name for variable in given.values()],
                    "cases": cases,
                }
            )
    return {"age": asked["age"].variable.name if "age" in asked else None, "tables": tables}


def _steps(
    rule: AlertRule, measure: Measure, answers: Mapping[str, str], assumes_diabetes: bool
) -> Iterator[tuple[int, float | None]]:
    grades = [concepts()[key].grade_of(answers.get(key, "")) for key in _TREATMENTS]
    is_treated = "yes" in grades or (None in grades and assumes_diabetes)

    def limit_at(age: int) -> float | None:
        profile = "adult" if age < 0 else guidelines().profile_at(age)
        levels = alert_levels(profile, profile != "adult", is_treated) if profile else []
        level = next((level for each, level in levels if each is rule), None)
        if level is None:
            return None
        if measure.variable.concept != "creatinine":
            return _edge(rule, measure, level)
        variables = {key: variable_for(key) for key in ("egfr", "age", "sex")} | {"creatinine": measure.variable}
        patient = {
            "egfr": _edge(rule, Measure(variables["egfr"]), level),
            "age": _OLDEST if age < 0 else age,
            "sex": "Male" if is_female(answers.get("sex")) is False else "Female",
        }
        return round(float(implied(patient, variables)["creatinine"]), 4)

    return ((next(ages), limit) for limit, ages in groupby(_AGES, limit_at))


def _edge(rule: AlertRule, measure: Measure, level: float) -> float:
    """In the variable's own unit: the least value that prints as the level or, for "above", as more."""
    concept = str(measure.variable.concept)
    half_digit = 0.5 / 10 ** guidelines().factors[concept].places[measure.unit][1]
    shown = limit_in(measure.unit, concept, level) + (half_digit if rule.test == "above" else -half_digit)
    return float(measure.stored(shown - 1e-7))
