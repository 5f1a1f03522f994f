"""Telling which columns identify a row or a patient."""

import re

import pandas as pd

from diabcore.data.meaning.vocabulary import words

_PERSON = "patient|pat|pt|subject|subj|person|participant|record|case|study|hospital|nhs|chart"
_PATIENT_NAME = re.compile(
    rf"({_PERSON}) ?(id|identifier|no|nr|num|number|code|key)|id ?({_PERSON}|no|number)?"
    r"|identifier|patient|subject|participant|seqn|mrn|ssn|pid|eid|usubjid"
)
_PERSONAL_NAME = re.compile(
    r"((first|last|family|given|full|patient) ?)?name|surname|forename|initials|(\w+ )?address|street"
    r"|(post|postal|zip) ?code|zip|(tele)?phone( n\w*)?|e ?mail|comments?|notes?|remarks?"
)
_ID_WORD = re.compile(r"\b(id|identifier|uuid|index|row|unnamed)\b")


def phrase(name: str) -> str:
    """`PatientID`, `patient_id` and `Patient ID.` all give `patient id`."""
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def is_identifier(name: str, column: pd.Series) -> bool:
    """By its name, or because few rows share a level, or each has its own serial number."""
    if _PATIENT_NAME.fullmatch(phrase(name)) and column.nunique() > 2:
        return True
    if _PERSONAL_NAME.fullmatch(phrase(name)):
        return True
    values = column.dropna()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return phrase(name).endswith(" id") or values.nunique() > max(20, len(values) / 5)
    if len(values) < 20 or not pd.api.types.is_float_dtype(values) or (values % 1 != 0).any():
        return False
    if phrase(name).endswith(" id"):
        return True
    dense = values.max() - values.min() < 2 * len(values)
    serial = dense or values.min() >= 10_000 or values.is_monotonic_increasing or _ID_WORD.search(phrase(name))
    return bool(serial) and values.nunique() >= 0.98 * len(values)


def repeated_identifier(frame: pd.DataFrame) -> tuple[str, int] | None:
    """A column named as a patient's identifier that repeats, with the number of patients who recur."""
    for name in frame.columns:
        if _PATIENT_NAME.fullmatch(phrase(name)):
            counts = frame[name].value_counts()
            if (counts > 0).sum() >= max(10, len(frame) / 1000) and (repeats := int((counts > 1).sum())):
                return name, repeats
    return None
