"""Values that determine each other: height, weight and BMI; creatinine and eGFR."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts

# In each set, the first is the first to be left out of an equation.
BODY_SIZE: tuple[str, ...] = ("weight", "height", "bmi")
KIDNEY: tuple[str, ...] = ("creatinine", "egfr")

WORKED_OUT_FROM = {
    "bmi": ("height", "weight"),
    "weight": ("height", "bmi"),
    "height": ("weight", "bmi"),
    "egfr": ("creatinine", "age", "sex"),
    "creatinine": ("egfr", "age", "sex"),
}
_FOLLOWER = {"bmi": "weight", "weight": "bmi", "height": "bmi", "creatinine": "egfr", "egfr": "creatinine"}
_FORMULA_UNITS = {"height": "m", "weight": "kg", "creatinine": "mg/dL"}  # for the rest, the concept's base unit
_FEMALE = {"female", "f", "woman", "women", "w"}
_MALE = {"male", "m", "man", "men"}

Columns: TypeAlias = pd.DataFrame | Mapping[str, Any]  # of many patients, or one patient's values


def is_female(level: object) -> bool | None:
    """None where the wording does not say, as in a coding of 1 and 2."""
    word = str(level).strip().casefold()
    return word in _FEMALE if word in _FEMALE | _MALE else None


def names_both_sexes(levels: Iterable[str]) -> bool:
    """Only then do the words count: beside an H, an M is more likely mujer than male."""
    return {True, False} <= set(map(is_female, levels))


def columns_by_concept(columns: Iterable[str], variables: Variables) -> dict[str, str]:
    """The column that holds each measurement in a known unit, and the one that holds the sex in plain words.

    With two for one concept, such as the weight then and now, nothing says which goes with the rest: neither is given.
    """
    holders: dict[str, list[str]] = {}
    for column in columns:
        variable = variables.get(column)
        concept = concepts().get(variable.concept or "") if variable else None
        if variable is None or concept is None:
            continue
        is_sex = concept.key == "sex" and names_both_sexes(variable.levels)
        if is_sex or (variable.kind == "number" and variable.unit in concept.units):
            holders.setdefault(concept.key, []).append(column)
    return {key: found[0] for key, found in holders.items() if len(found) == 1}


def implied(columns: Columns, variables: Variables) -> dict[str, Any]:
    """For each related variable, the value that the others give it, in its own unit; NaN where they give none."""
    held = columns_by_concept(variables, variables)
    known = _known(columns, variables, held)
    return {
        held[key]: concepts()[key].convert(_formula(key, known), _formula_unit(key), variables[held[key]].unit)
        for key, needs in WORKED_OUT_FROM.items()
        if key in held and all(need in known for need in needs)
    }


def worked_out(columns: Columns, variables: Variables) -> dict[str, Any]:
    """As `implied`, but without the values that no patient can have."""
    values = {}
    for column, value in implied(columns, variables).items():
        low, high = concepts()[str(variables[column].concept)].plausible(variables[column].unit)
        values[column] = np.where((value >= low) & (value <= high), value, np.nan)
    return values


def completed(frame: pd.DataFrame, variables: Variables) -> pd.DataFrame:
    """With each blank worked out from its relatives, where the row has them. A recorded value always stands."""
    own = {name: variables[name] for name in frame if name in variables}
    filled = {name: np.where(frame[name].isna(), value, frame[name]) for name, value in worked_out(frame, own).items()}
    return frame.assign(**filled)


def redundant_columns(columns: Iterable[str], variables: Variables, keep: Collection[str] = ()) -> list[str]:
    """Those to leave out so that no set is all in one equation: the weight, and creatinine, unless they are kept."""
    held = columns_by_concept(columns, variables)
    whole_sets = ([held[key] for key in keys] for keys in (BODY_SIZE, KIDNEY) if all(key in held for key in keys))
    spare = ([column for column in members if column not in keep] for members in whole_sets)
    return [candidates[0] for candidates in spare if candidates]


def moved_with(
    column: str, today: Mapping[str, Any], tried: Mapping[str, Any], variables: Variables
) -> dict[str, float]:
    """When another value is tried for `column`, the new value of the relative that must follow it.

    It moves in proportion from today's value, so that a reported eGFR or a rounded BMI makes no jump.
    """
    held = columns_by_concept(variables, variables)
    key = _FOLLOWER.get(variables[column].concept or "", "")
    if key not in held or column not in held.values() or column not in tried:
        return {}
    before, after = _known(today, variables, held), _known(tried, variables, held)
    if key in before and variables[column].concept in before:
        # The height and the age cancel in a proportion, and the sex nearly does, so they need not be known.
        before = {"height": after.get("height", 1.7), "age": 60.0, "sex": 0.0} | before
        if all(need in before for need in WORKED_OUT_FROM[key]):
            proportion = _formula(key, before | after) / _formula(key, before)
            return {} if np.isnan(proportion) else {held[key]: float(today[held[key]] * proportion)}
    follower = implied(tried, variables).get(held[key])
    return {} if follower is None or np.isnan(follower) else {held[key]: float(follower)}


def _formula_unit(key: str) -> str:
    return _FORMULA_UNITS.get(key) or concepts()[key].units[0]


def _known(columns: Columns, variables: Variables, held: Mapping[str, str]) -> dict[str, Any]:
    """By concept, in the formulas' units. The sex is 1 for a woman."""
    known = {}
    for key in (*BODY_SIZE, *KIDNEY, "age"):
        if key in held and held[key] in columns:
            values = np.asarray(columns[held[key]], float)
            known[key] = concepts()[key].convert(values, variables[held[key]].unit, _formula_unit(key))
    if held.get("sex") in columns and any(key in known for key in KIDNEY):
        answers = {level: is_female(level) for level in variables[held["sex"]].levels}
        sexes = np.asarray(columns[held["sex"]], object)
        female = np.select([sexes == level for level in answers], np.array([*answers.values()], float), np.nan)
        if not np.isnan(female).all():
            known["sex"] = female
    return known


@np.errstate(all="ignore")  # a zero gives an infinite value, which is impossible like any other
def _formula(key: str, known: Mapping[str, Any]) -> Any:
    if key == "bmi":
        return known["weight"] / known["height"] ** 2
    if key == "weight":
        return known["bmi"] * known["height"] ** 2
    if key == "height":
        return np.sqrt(known["weight"] / known["bmi"])
    # CKD-EPI 2021 (Inker et al., N Engl J Med 2021;385:1737), which is for adults: two powers that meet at a knee.
    female, age = known["sex"], np.where(known["age"] >= 18, known["age"], np.nan)
    knee, gentle, steep = 0.9 - 0.2 * female, -0.302 + 0.061 * female, -1.2
    at_knee = 142 * 0.9938**age * 1.012**female
    if key == "egfr":
        return at_knee * (known["creatinine"] / knee) ** np.where(known["creatinine"] < knee, gentle, steep)
    return knee * (known["egfr"] / at_knee) ** (1 / np.where(known["egfr"] > at_knee, gentle, steep))
