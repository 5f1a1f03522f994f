"""Bringing model files of earlier releases up to date."""

from typing import Any

from diabcore.study.migration import cohort_settings_2

_BY_HORIZON = ("tree", "fcp", "origin", "performance", "shifted_to")


def model_file_2(file: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a logistic equation for each outcome and horizon, with zeros where there was no covariance."""
    outcomes = [old["outcome"] for old in file["targets"] if old.get("outcome")]
    reading = {"columns": file.get("codings", {})}
    cohort_settings_2({"outcomes": outcomes, "population": file.get("population", {}), "reading": reading}, {})
    models = []
    for old in file.pop("targets"):
        target, equation = old.pop("target"), old["equation"]
        if not any(map(any, equation["covariance"])):
            equation["covariance"] = None
        results = {name: old.pop(name, None) for name in _BY_HORIZON}
        models.append({**old, "name": target["outcome"], "horizons": [{"horizon": target.get("horizon"), **results}]})
    return {**file, "models": models}
