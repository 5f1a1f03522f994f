"""Each level of an outcome's column is the event, a non-event or unknown. What is not evident is asked."""

import re

import pandas as pd

from diabcore.data.cohort.conditions import as_listed, codes_of, holds, is_level, matching, quoted
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.data.cohort.settings import BLANK_CELL, Condition, Outcome, Role, TimeOutcome, Unanswered
from diabcore.data.meaning.described import Described
from diabcore.data.meaning.identifiers import phrase
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.data.reading.spelling import MISSING_WORDS, NO, YES
from diabcore.formatting import listing, plural

_UNKNOWN = MISSING_WORDS | {"not assessed", "not examined", "not tested", "don't know", "refused", "ungradable"}
_FREE = NO | {"none", "never", "normal", "no event", "censored"}
# Under such a heading, 1 or yes may as well mean that nothing happened.
_INVERTED = re.compile(
    r"\b([cz]ens\w*|alive|living|surviv\w*|healthy|normal|free|(no|not|without|sin|sans|ohne|keine?|senza|sem) \w+"
    r"|viv[oa]|vivant|lebend|lebt|gesund)\b|打ち?切|删失|生存|цензур"
)


def is_inverted(variable: Variable) -> bool:
    return any(_INVERTED.search(f"{phrase(text)} {text.casefold()}") for text in (variable.name, variable.label))


def says_yes(levels: list[str]) -> tuple[str, ...]:
    """Those that plainly mean yes; none for a coding such as 1/2 or 0/1/2."""
    keys = {level: level.casefold() for level in levels if level.casefold() not in _UNKNOWN}
    yes = tuple(level for level, key in keys.items() if key in YES)
    if set(keys.values()) <= YES | NO:
        return yes
    is_worded = all(len(level) > 1 for level in yes) and not NO.isdisjoint(keys.values())
    return yes if is_worded else ()


def evident_event(column: pd.Series, variable: Variable, besides: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The codes of the event, unless the levels or the heading leave a doubt. `besides` have other roles."""
    if is_inverted(variable):
        return ()
    codes = [code for code in codes_of(column, variable) if code not in besides]
    return says_yes(codes) or tuple(map(variable.code_of, says_yes([variable.name_of(code) for code in codes])))


def level_counts(column: pd.Series, variable: Variable) -> dict[str, int]:
    """The rows that have each code, for the codes that occur."""
    counts = zip(codes_of(column, variable), column.value_counts().sort_index().tolist(), strict=False)
    return {code: count for code, count in counts if count}


def roles(
    condition: Condition, counts: dict[str, int], variable: Variable, competing: tuple[str, ...] = ()
) -> dict[str, Role | None]:
    """Of each code that is neither the event nor competing. None marks one that must be asked about."""

    def among(codes: tuple[str, ...]) -> set[str]:
        return set(matching(list(counts), as_listed(codes, variable)))

    events = among(condition.levels) | among(competing)
    free, unknown = among(condition.non_event), among(condition.unknown)

    def role(code: str) -> Role | None:
        if code in unknown or (code not in free and code.casefold() in _UNKNOWN):
            return "unknown"
        if code in free or code.casefold() in _FREE:
            return "non_event"
        return condition.rare_levels if counts[code] < FEWEST_IN_A_LEVEL else None

    found = {code: role(code) for code in counts if code not in events}
    unplaced = [code for code, each in found.items() if each is None]
    if condition.others_are_non_events or (len(unplaced) == 1 and "non_event" not in found.values()):
        found.update(dict.fromkeys(unplaced, "non_event"))
    return found


def outcome_holds(
    condition: Condition, frame: pd.DataFrame, variables: Variables, competing: tuple[str, ...] | None = None
) -> pd.Series:
    """True, False or NA for each row. `competing` is None unless the column is the status of a timed outcome."""
    met = holds(condition, frame, variables)
    if condition.comparison != "is":
        return met
    column, variable = frame[condition.column], variables[condition.column]
    counts = level_counts(column, variable)
    found = roles(condition, counts, variable, competing or ())
    if unplaced := {code: counts[code] for code, role in found.items() if role is None}:
        raise _question(variable, unplaced, is_timed=competing is not None)
    unknown = tuple(code for code, role in found.items() if role == "unknown")
    if BLANK_CELL in condition.non_event:
        met = met.fillna(False)
    return met.mask(is_level(column, variable, unknown)) if unknown else met


def check_levels(outcome: Outcome, described: Described) -> None:
    """Raises Unanswered if a level of the outcome's columns has no role."""
    competing = outcome.competing if isinstance(outcome, TimeOutcome) else None
    for condition in outcome.conditions:
        outcome_holds(condition, described.frame, described.variables, competing)


def _question(variable: Variable, unplaced: dict[str, int], is_timed: bool) -> Unanswered:
    choices = "the event, a competing event, no event, or unknown" if is_timed else "the event, no event, or unknown"
    remedy = f"Say what {'that' if len(unplaced) == 1 else 'each'} means: {choices}."
    start, names = f"“{variable.label}” also holds", quoted([variable.name_of(code) for code in unplaced])
    settings = ("event", "competing", "non_event", "unknown") if is_timed else ("event", "non_event", "unknown")
    return Unanswered(f"{start} {names}.", settings, remedy, f"{start} {discreetly(unplaced, variable)}.")


def discreetly(counts: dict[str, int], variable: Variable) -> str:
    """The levels, with the rare ones only counted."""
    common = [variable.name_of(code) for code, count in counts.items() if count >= FEWEST_IN_A_LEVEL]
    rare = len(counts) - len(common)
    parts = [quoted(common)] if common else []
    return listing([*parts, plural(rare, "rare level")] if rare else parts)
