"""Bringing study files of earlier releases up to date."""

from typing import Any

_SIX_MODELS = ("logistic", "bayes", "tree", "fcp", "svm", "forest")


def study_file_2(file: dict[str, Any]) -> dict[str, Any]:
    """In version 1 the clinic's model was always the stepwise one, and FCP took its directions from the data."""
    study = file["study"]
    study["fcp_starts_clinically"] = False
    study["comparison"] = {"models": _SIX_MODELS, "with_balanced": True, **study.get("comparison", {})}
    study["clinic"] = {"kind": "logistic", **study.pop("logistic", {})}
    cohort_settings_2(study, file["columns"])
    return file


def cohort_settings_2(study: dict[str, Any], outlines: dict[str, Any]) -> None:
    """In place. A model file holds some of these settings too."""
    _keep_assumptions(study)
    _hold_levels_by_code(study, outlines)


def _conditions(study: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of the outcomes, and the outcomes that hold their levels themselves."""
    found: list[Any] = []
    for outcome in study.get("outcomes", ()):
        found += [outcome] if "event" in outcome else outcome.get("conditions") or [outcome.get("recorded")]
    return [each for each in found if each]


def _keep_assumptions(study: dict[str, Any]) -> None:
    """What version 1 took for granted stands as an answer, and so holds unless the file plainly says otherwise."""
    for condition in _conditions(study):
        if condition.get("event") or condition.get("levels"):
            condition["others_are_non_events"] = True
    population = study.get("population", {})
    if population.get("patient") and not population.get("visit_order"):
        population["in_file_order"] = True


def _hold_levels_by_code(study: dict[str, Any], outlines: dict[str, Any]) -> None:
    """Version 1 held levels by name. Naming codes also made a category of them, in the order of the names."""
    columns = study.setdefault("reading", {}).setdefault("columns", {})

    def codes(column: str, levels: Any) -> list[str]:
        names = columns.get(column, {}).get("names", {})
        return [code for level in levels for code in [c for c, name in names.items() if name == level] or [level]]

    def recode(member: dict[str, Any]) -> None:
        for child in member.get("children", ()):
            recode(child)
        if levels := member.get("levels"):
            member["levels"] = {code: levels[level] for level in levels for code in codes(member["column"], [level])}

    edits = [edit for each in study.get("tree_edits", {}).values() for edit in each]
    for setting in (*_conditions(study), *study.get("population", {}).get("filters", ()), *edits):
        for field in {"event", "competing", "levels"} & setting.keys():
            setting[field] = codes(setting.get("column") or setting.get("status", ""), setting[field])
    recode(study.get("fcp") or {})
    for column, options in columns.items():
        if options.get("names") and outlines.get(column, {}).get("kind") in ("category", "ordinal"):
            options["kind"] = outlines[column]["kind"]
            options["levels"] = list(dict.fromkeys([*codes(column, options.get("levels", ())), *options["names"]]))
    for edit in edits:  # a level that the user put on one side of a split is not to become "Other"
        for level in edit.get("levels", ()):
            columns.setdefault(edit["column"], {}).setdefault("names", {}).setdefault(level, level)
