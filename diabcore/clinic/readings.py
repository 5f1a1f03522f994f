"""A patient's real values as the goals see them: by concept, in the unit on show, with a laboratory's digits."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

from diabcore.clinic.assessment import Values
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.goals import LevelTest, guidelines, limit_in
from diabcore.clinic.measure import Measure, Value
from diabcore.data.meaning.related import WORKED_OUT_FROM, columns_by_concept, is_female, names_both_sexes, worked_out
from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts

_ADULT_AGES = (18.0, 90.0)


@dataclass(frozen=True)
class LabResult:
    """A number has `ends`, which are rounded as they print. A category has a `level` and its `grade`."""

    column: str
    concept: str
    measure: Measure
    ends: tuple[float, float] = (math.nan, math.nan)
    level: str = ""
    grade: str = ""

    def limit(self, level: float) -> float:
        return limit_in(self.measure.unit, self.concept, level)

    def reaches(self, test: LevelTest, level: float) -> bool:
        """Against a level in the base unit. A range does if either of its ends does."""
        (least, most), limit = self.ends, self.limit(level)
        return {"below": least < limit, "above": most > limit, "from": most >= limit}[test]


@dataclass(frozen=True)
class PatientFacts:
    values: Values
    results: list[LabResult]
    unreadable: list[str]  # columns whose unit or coding is not known
    ages: tuple[float, float] | None  # the ends of what was typed
    female: bool | None
    answers: dict[str, set[str]]  # the grades given for each category

    def of(self, *keys: str) -> list[LabResult]:
        return [result for result in self.results if result.concept in keys]

    def has(self, key: str) -> bool | None:
        return "yes" in self.answers[key] if key in self.answers else None

    @property
    def is_treated(self) -> bool | None:
        answers = self.has("insulin_use"), self.has("tablets")
        return any(answers) or (None if None in answers else False)

    @property
    def vascular(self) -> bool | None:
        """No heart attack or stroke does not rule out disease in the legs."""
        return self.has("mi_or_stroke") or self.has("vascular_history")


def facts_of(consultation: Consultation) -> PatientFacts:
    """Never from values that are being tried, nor from those that a model assumes."""
    values, factors = consultation.read(real=True)[0], guidelines().factors
    results, unreadable, ages, sexes = [], [], list[float](), set()
    answers: dict[str, set[str]] = {}
    typed = {column: value for column, value in values.items() if column in consultation.measured}
    for column, value in {**_worked_out_ranges(typed, consultation.form.variables), **typed}.items():
        measure = consultation.measure(column)
        key, concept = measure.variable.concept or "", measure.concept
        grade = concept.grade_of(value) if concept and isinstance(value, str) else None
        if key == "sex":
            if names_both_sexes(measure.variable.levels):
                sexes.add(is_female(value))
        elif grade:
            answers.setdefault(key, set()).add(grade)
            if key in factors:
                results.append(LabResult(column, key, measure, level=str(value), grade=grade))
        elif concept and not isinstance(value, str):
            if key == "age":
                ages += _ends(value)
            elif key in factors:
                least, most = (
                    _rounded(measure.shown(end), factors[key].places[measure.unit][1]) for end in _ends(value)
                )
                results.append(LabResult(column, key, measure, (least, most)))
        elif key in factors:
            unreadable.append(column)
    results = _worst_grades(results, consultation.form.for_risk)
    read = {result.concept for result in results}
    return PatientFacts(
        values,
        sorted(results, key=lambda result: list(factors).index(result.concept)),
        [column for column in unreadable if consultation.form.variables[column].concept not in read],
        (min(ages), max(ages)) if ages else None,
        sexes.pop() if len(sexes) == 1 else None,
        answers,
    )


def _worst_grades(results: list[LabResult], preferred: list[str]) -> list[LabResult]:
    """One for each category that several columns give, as with albuminuria by grade and as yes or no."""

    def gravity(result: LabResult) -> tuple[int, bool]:
        return list(concepts()[result.concept].grades).index(result.grade), result.column in preferred

    worst = {result.concept: result for result in sorted((each for each in results if each.grade), key=gravity)}
    return [*(each for each in results if not each.grade), *worst.values()]


def _ends(value: Any) -> tuple[Any, Any]:
    return value if isinstance(value, tuple) else (value, value)


def _rounded(value: float, places: int) -> float:
    """Half goes up, as on a laboratory's report."""
    return float(math.floor(round(value * 10**places, 6) + 0.5) / 10**places)


def _worked_out_ranges(values: Values, variables: Variables) -> dict[str, Value]:
    """A blank BMI or eGFR, over the ends of any ranges typed, and an eGFR over any age or sex that is not given."""
    held = columns_by_concept(variables, variables)
    ranges: dict[str, Value] = {}
    for key in ("bmi", "egfr"):
        if key not in held or held[key] in values or any(need not in held for need in WORKED_OUT_FROM[key]):
            continue
        needs = [held[need] for need in WORKED_OUT_FROM[key]]
        anyone = {held["age"]: _ADULT_AGES, held["sex"]: variables[held["sex"]].levels} if key == "egfr" else {}
        options = [set(_ends(values[need])) if need in values else anyone.get(need, ()) for need in needs]
        cases = (worked_out(dict(zip(needs, case, strict=True)), variables) for case in product(*options))
        found = [value for case in cases if not math.isnan(value := float(case.get(held[key], math.nan)))]
        # Without the age or the sex, an eGFR is worth giving only if it is low whoever the patient is.
        is_whole = all(need in values for need in needs)
        if found and (is_whole or max(found) < guidelines().limits["egfr"].usual):
            ranges[held[key]] = min(found), max(found)
    return ranges
