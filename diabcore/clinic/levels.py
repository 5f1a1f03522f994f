"""Which of a model's levels each of a file's codes stands for. The usual codes match, and no other is guessed."""

import re
from collections.abc import Mapping

from diabcore.data.meaning.related import is_female, names_both_sexes
from diabcore.data.meaning.variable import OTHER, Variable
from diabcore.data.meaning.vocabulary import concepts, words
from diabcore.data.reading.spelling import MISSING_WORDS, NO, YES

BLANK = ""  # in place of a level: the code means that the value is not known

_CODE = re.compile(r"-?\d+(\.\d+)?")
_CODE_FOR_MISSING = re.compile(r"-\d+|[789]+")
_RARE = 0.2  # of the rows: unseen codes on more than these are no rare levels, but another coding


def usual_levels(counts: Mapping[str, int], variable: Variable, heading: str) -> dict[str, str]:
    """The level of each code that has an evident one. `counts` has the rows of each of the column's codes."""
    levels = variable.levels
    spelled = {level.casefold(): level for level in levels} | {level: level for level in levels}
    meant = _by_meaning(list(counts), variable, heading)
    found = {}
    for code in counts:
        name = variable.name_of(code)
        if level := spelled.get(name) or spelled.get(name.casefold()) or meant.get(code):
            found[code] = level
        elif code.casefold() in MISSING_WORDS:
            found[code] = BLANK
    # Numbers that gain one code and lack another are a different coding, in which a shared number may differ.
    gained = [code for code in counts if code not in found and not _CODE_FOR_MISSING.fullmatch(code)]
    if gained and _are_numbers(list(counts)) and set(levels) - {OTHER, *found.values()}:
        are_rare = OTHER in levels and sum(counts[code] for code in gained) <= _RARE * sum(counts.values())
        return found if are_rare else {}
    return found


def sex_in_heading(heading: str) -> bool | None:
    """Whether a column such as `female` or `is_male` says yes of women."""
    parts = [word for word in words(heading) if word not in ("is", "sex", "gender")]
    return is_female(parts[0]) if len(parts) == 1 and len(parts[0]) > 1 else None


def _by_meaning(codes: list[str], variable: Variable, heading: str) -> dict[str, str]:
    if variable.concept == "smoking" and "current" in words(f"{variable.name} {variable.label}"):
        grades = {code: concepts()["smoking"].grade_of(code) for code in codes}
        if set(variable.levels) == {"No", "Yes"} and "former" in grades.values():
            return {code: "Yes" if grade == "current" else "No" for code, grade in grades.items() if grade}
    if not names_both_sexes(variable.levels):
        answers = {answer: level for level, answer in _answers(list(variable.levels)).items()}
        return {code: answers[answer] for code, answer in _answers(codes).items()} if len(answers) == 2 else {}
    sexes = {is_female(level): level for level in variable.levels}
    if (yes_is_female := sex_in_heading(heading)) is not None:
        return {code: sexes[answer == yes_is_female] for code, answer in _answers(codes).items()}
    if "h" in map(str.casefold, codes):  # then M may be mujer
        return {}
    return {code: sexes[is_female(code)] for code in codes if is_female(code) is not None}


def _answers(codes: list[str]) -> dict[str, bool]:
    """Those that mean yes or no. Beside a 2, a 1 does not; nor does an F beside an M."""
    keys = {code: code.casefold() for code in codes}
    doubtful = {"f"} if "m" in keys.values() else set()
    if any(
        _CODE.fullmatch(code) and code not in ("0", "1") and not _CODE_FOR_MISSING.fullmatch(code) for code in codes
    ):
        doubtful |= {"0", "1"}
    return {code: key in YES for code, key in keys.items() if key in (YES | NO) - doubtful}


def _are_numbers(codes: list[str]) -> bool:
    return all(_CODE.fullmatch(code) for code in codes)
