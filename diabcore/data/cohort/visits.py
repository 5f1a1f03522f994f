"""Files with a row for each visit: who the patient is, and which visit came first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.data.cohort.settings import Population, Unanswered
from diabcore.data.meaning.identifiers import names_a_patient, phrase
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.errors import InputError
from diabcore.formatting import listing, plural

_ROWS, _WITNESSES = 50_000, 30  # the most that are looked at
_FEWEST_PATIENTS = 10
_STEADY = 0.9  # the share of a patient's pairs of rows in which a steady column must be close
_EVIDENCE = 18  # minus the log of the chance that so many pairs are close
_FEW_VISITS = 8  # with more rows than this to a value, one steady column may only be a clinic's region
_MANY_VISITS = 30
_MOST_MISTYPED = 0.25  # the share of patients whose sex may differ between their rows


@dataclass(frozen=True)
class Repeats:
    column: str
    patients: int  # on more than one row

    def __str__(self) -> str:
        return f"“{self.column}” shows {plural(self.patients, 'patient')} on more than one row"


def patient_numbers(identifier: pd.Series) -> np.ndarray:
    """From 0, and -1 for none. An identifier that is written only on each patient's first row is carried down."""
    numbers = pd.factorize(_in_one_spelling(identifier))[0]
    given = numbers >= 0
    is_written_once = given[:1].all() and given.mean() < 0.8 and numbers.max(initial=-1) + 1 == given.sum()
    return np.maximum.accumulate(numbers) if is_written_once else numbers


def rows_named(identifier: pd.Series, typed: str) -> np.ndarray:
    """The places of the rows that hold an identifier as someone typed it."""
    typed = typed.strip()
    if pd.api.types.is_numeric_dtype(identifier):
        return np.flatnonzero(identifier == pd.to_numeric(typed.replace(" ", ""), errors="coerce"))
    numbers = _in_one_spelling(pd.concat([identifier.astype(object), pd.Series([typed], dtype=object)])).to_numpy()
    return np.flatnonzero(numbers[:-1] == numbers[-1])


def _in_one_spelling(identifier: pd.Series) -> pd.Series:
    """Whatever their case, and whether or not a spreadsheet has dropped the zeros in front."""
    if pd.api.types.is_numeric_dtype(identifier):
        return identifier
    numbers, spellings = pd.factorize(identifier)
    plain = pd.factorize(spellings.astype("str").str.lower().str.lstrip("0"), sort=True)[0]
    return pd.Series(np.append(plain, np.nan)[numbers], identifier.index)


def check_identifier(frame: pd.DataFrame, variables: Variables, patient: np.ndarray, identifier: str) -> None:
    """Refuses a number that different patients share, as when each centre counts its own from 1."""
    for name in (name for name, variable in variables.items() if variable.concept == "sex"):
        sexes = frame[name].groupby(patient).agg(["nunique", "count"])
        mixed = int((sexes["nunique"] > 1).sum())
        if mixed >= max(_FEWEST_PATIENTS, _MOST_MISTYPED * (sexes["count"] > 1).sum()):
            raise InputError(
                f"“{variables[identifier].label}” does not tell patients apart: {mixed:,} of its values belong to "
                "both sexes. If each centre numbers its own patients, join the centre and the number in one column."
            )


def repeated_identifier(frame: pd.DataFrame, variables: Variables) -> Repeats | None:
    """The column that shows rows to be visits: by its name, or as age, sex or the like is steady within each value."""
    rows = np.sort(np.random.default_rng(0).permutation(len(frame))[:_ROWS])
    known = [name for name, variable in variables.items() if variable.concept in ("age", "sex")]
    others = [name for name, variable in variables.items() if variable.kind != "text"]
    witnesses = {name: _numbers(frame[name].iloc[rows]) for name in known or others[:_WITNESSES]}
    found = {}
    for name, variable in variables.items():
        if variable.concept or variable.kind == "date" or not _has_many_codes(frame[name].iloc[rows]):
            continue
        named, column = names_a_patient(name), _in_one_spelling(frame[name])
        carried = column.hasnans and ((patient_numbers(column) >= 0) & column.isna()).any()
        if carried or not named:
            values = (column.ffill() if carried else column).iloc[rows]
            if not _is_steady_within(values, [each for key, each in witnesses.items() if key != name], bool(known)):
                continue
        numbers = patient_numbers(column)
        sizes = np.bincount(numbers[numbers >= 0])
        if (sizes > 1).any():
            found[named, len(sizes)] = Repeats(name, int((sizes > 1).sum()))
    return found[max(found)] if found else None


def _has_many_codes(column: pd.Series) -> bool:
    return not (column.dtype == float and (column.to_numpy() % 1 > 0).any()) and column.nunique() >= _FEWEST_PATIENTS


def _numbers(column: pd.Series) -> np.ndarray:
    values = column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column
    return np.where(column.isna(), np.nan, values.to_numpy().astype(float))


def _is_steady_within(column: pd.Series, witnesses: list[np.ndarray], are_age_or_sex: bool) -> bool:
    """Rows with one value must be alike, and those with the next value not, as they would be for a measurement."""
    numbers = pd.factorize(column, sort=True)[0]
    order = np.argsort(numbers, kind="stable")[(numbers < 0).sum() :]
    same = np.diff(numbers[order]) == 0
    if not same.any():
        return False
    if len(order) > _MANY_VISITS * (numbers.max() + 1):  # in a file sorted by age, a large group's next row is alike
        order = np.random.default_rng(0).permutation(order)
        order = order[np.argsort(numbers[order], kind="stable")]
    shuffled = np.random.default_rng(0).permutation(order)
    evidence = []
    for values in witnesses:
        gaps = np.abs(np.diff(values[order]))
        within, between = (each[~np.isnan(each)] for each in (gaps[same], gaps[~same]))
        if not (len(within) and len(between)) or within.mean() > 0.7 * between.mean():
            continue
        anyhow = np.abs(np.diff(values[shuffled][~np.isnan(values[shuffled])]))
        close = np.quantile(within, _STEADY, method="higher")
        chance = max((anyhow <= close).mean(), (between <= close).mean(), 1 / len(anyhow))
        if chance <= (0.4 if close else 0.75) and between.mean() > 0.6 * anyhow.mean():
            share = min((within <= close).mean(), 1 - 1e-9)
            surprise = share * np.log(share / chance) + (1 - share) * np.log((1 - share) / (1 - chance))
            evidence.append(len(within) * surprise)
    needed = 1 if are_age_or_sex or len(order) <= _FEW_VISITS * (numbers.max() + 1) else 2
    return len(evidence) >= needed and sum(evidence) > _EVIDENCE


def can_order(variable: Variable) -> bool:
    """A visit's number may have been read as a category."""
    if variable.kind == "category":
        codes = [variable.code_of(level) for level in variable.levels]
        return all(map(str.isdecimal, codes)) and codes == sorted(codes, key=int)
    return variable.kind != "text"


def visit_orders(frame: pd.DataFrame, variables: Variables, patient: np.ndarray) -> list[str]:
    """The columns that could order a patient's rows: dates that differ between them, or else a visit's number."""
    usable = [name for name, each in variables.items() if can_order(each) and frame[name].notna().mean() > 0.5]
    dates = [name for name in usable if variables[name].kind == "date" and _varies(_numbers(frame[name]), patient)]
    return dates or [name for name in usable if _counts_visits(_numbers(frame[name])[:_ROWS], patient[:_ROWS])]


def _counts_visits(values: np.ndarray, patient: np.ndarray) -> bool:
    """It differs on each of a patient's rows, and starts from the same value for most patients."""
    rows = pd.DataFrame({"patient": patient, "value": values}).dropna()
    rows = rows[rows.duplicated("patient", keep=False)]
    starts = rows.groupby("patient")["value"].min()
    return bool(len(rows) and rows.duplicated().mean() < 0.02 and starts.value_counts(normalize=True).max() > 0.6)


def _varies(values: np.ndarray, patient: np.ndarray) -> bool:
    each = pd.Series(values).groupby(patient)
    return bool((each.max() > each.min()).any())


def in_visit_order(frame: pd.DataFrame, patient: np.ndarray, order: str | None) -> np.ndarray:
    """The rows by patient, and then by `order` with blanks last, or else as in the file."""
    return np.lexsort((_numbers(frame[order]), patient)) if order else np.argsort(patient, kind="stable")


def order_of_visits(frame: pd.DataFrame, variables: Variables, patient: np.ndarray, said: Population) -> str | None:
    """The column that orders the visits, or None for the file's order. It is asked unless all the evidence agrees."""
    if said.visit_order or len(patient) == patient.max() + 1:
        return said.visit_order
    candidates = visit_orders(frame, variables, patient)

    def fits(order: str | None, name: str) -> bool:
        """Whether, in that order, no patient's `name` ever goes back."""
        rows = in_visit_order(frame, patient, order)
        values = _numbers(frame[name])[rows]
        given = ~np.isnan(values)
        return not ((np.diff(values[given]) < 0) & (np.diff(patient[rows][given]) == 0)).any()

    dates = [name for name in candidates if variables[name].kind == "date"]
    if said.in_file_order and (not dates or any(fits(None, name) for name in dates)):
        return None
    fullest = max(candidates, key=lambda name: frame[name].count(), default=None)
    # A number that is not called a visit's might as well count back from the latest.
    if fullest and (dates or "visit" in phrase(fullest)):
        ages = [name for name, each in variables.items() if each.concept == "age" and each.kind == "number"]
        if frame[fullest].notna().mean() > 0.9 and all(fits(fullest, name) for name in (*candidates, *ages)):
            return fullest
    if not candidates and len(frame.drop_duplicates()) == patient.max() + 1:
        return None
    labels = listing([f"“{variables[name].label}”" for name in candidates], "or")
    cause, remedy = "Which of a patient's visits came first?", f"Say what orders them: {labels}."
    if not candidates:
        cause = "No date shows which of a patient's visits came first."
        remedy = "Name a column, or say the earliest is on top."
    raise Unanswered(cause, ("visit_order",) if dates else ("visit_order", "in_file_order"), remedy)
