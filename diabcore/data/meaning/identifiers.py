"""Telling which columns identify a row or a patient."""

import re

import numpy as np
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
_FORM_STATUSES = {"incomplete", "unverified", "complete", "0", "1", "2"}


def phrase(name: str) -> str:
    """`PatientID`, `patient_id` and `Patient ID.` all give `patient id`."""
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def names_a_patient(name: str) -> bool:
    return bool(_PATIENT_NAME.fullmatch(phrase(name)))


def is_identifier(name: str, column: pd.Series) -> bool:
    """By its name, or because few rows share a level, or each has its own serial number."""
    if names_a_patient(name) and column.nunique() > 2:
        return True
    if _PERSONAL_NAME.fullmatch(phrase(name)):
        return True
    values = column.dropna()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return phrase(name).endswith(" id") or values.nunique() > max(20, len(values) / 5)
    if len(values) < 20 or not pd.api.types.is_float_dtype(values) or (np.floor(values) != values).any():
        return False
    if phrase(name).endswith(" id"):
        return True
    dense = values.max() - values.min() < 2 * len(values)
    serial = dense or values.min() >= 10_000 or values.is_monotonic_increasing or _ID_WORD.search(phrase(name))
    return bool(serial) and values.nunique() >= 0.98 * len(values)


def is_form_status(name: str, column: pd.Series) -> bool:
    """REDCap adds a column to each form that says how far it was filled in, and others that place the row."""
    text = phrase(name)
    if re.fullmatch(r"redcap (event name|repeat \w+|survey identifier)|event name|repeat (instrument|instance)", text):
        return True
    if not re.search(r"\bcomplete( \d+)?$", text):
        return False
    return {str(value).casefold().removesuffix(".0") for value in column.dropna().unique()} <= _FORM_STATUSES
