"""Bringing study files of earlier releases up to date."""

from typing import Any


def study_file_2(file: dict[str, Any]) -> dict[str, Any]:
    """In version 1 the clinic's model was always the stepwise one."""
    study = file["study"]
    study["clinic"] = {"kind": "logistic", **study.pop("logistic", {})}
    return file
