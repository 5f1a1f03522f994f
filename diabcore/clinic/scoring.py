"""Scoring a whole file of patients with a model file."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.clinic.assessment import cohort_range
from diabcore.clinic.batch import Batch, Flags
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.data.cohort.conditions import holds
from diabcore.errors import InputError
from diabcore.formatting import plural


@dataclass(frozen=True)
class ScoredFile:
    frame: pd.DataFrame
    notes: list[str]


def scores(file: ModelFile, model: TargetModel, batch: Batch) -> pd.DataFrame:
    """A row for each of the batch's. One that cannot be scored is blank, but for its `note`."""
    X, terms = batch.X, model.equation.terms
    reasons = {text: rows for column in model.equation.columns for text, rows in batch.faults[column].items()}
    if terms:
        blank = X[model.equation.columns].isna().all(axis=1).to_numpy()
        reasons["every value that the model uses is blank"] = blank & ~_any(reasons, len(X))
    remarks = _outsiders(file, batch)
    for column in model.columns:
        label, ends = file.variables[column].label, cohort_range(model, column)
        if column in model.equation.columns:
            remarks[f"{label} assumed"] = X[column].isna().to_numpy()
        else:
            remarks |= {f"{text}, so taken as blank": rows for text, rows in batch.faults[column].items()}
        if ends:
            remarks[f"{label} extrapolated"] = ((X[column] < ends[0]) | (X[column] > ends[1])).to_numpy()

    result = model.equation.predict(X, model.at.horizon).rename(columns={"low": "risk_low", "high": "risk_high"})
    if not model.has_interval:
        result = result[["risk"]]
    if model.at.tree:
        leaves = pd.Series(model.at.tree.route(X), X.index)
        result["subgroup"] = leaves.map(
            {leaf.id: model.at.tree.rule(leaf.id, file.variables) for leaf in model.at.tree.leaves}
        )
        result["subgroup_rate"] = leaves.map({leaf.id: leaf.rate.value for leaf in model.at.tree.leaves})
    if model.at.fcp:
        result["fcp_index"] = model.at.fcp.index(X)
    refused = _any(reasons, len(X))
    result.loc[refused] = np.nan
    result["note"] = np.where(refused, "Not scored: " + _joined(reasons, len(X)), _joined(remarks, len(X)))
    return result


def scored_file(file: ModelFile, batch: Batch) -> ScoredFile:
    """The file's own columns, untouched, then the scores. With several targets, each name ends in its own."""
    output, notes = batch.table.untouched(), []
    for model in file.targets:
        result = scores(file, model, batch)
        ending = "_" + re.sub(r"\W+", "_", model.target.title.lower()) if len(file.targets) > 1 else ""
        added = result.add_suffix(ending)
        while added.columns.isin(output.columns).any():
            added = added.add_prefix("new_")
        output = pd.concat([output, added], axis=1)
        done = f"{result['risk'].count():,} of {plural(len(result), 'row')}"
        notes.append(f"{model.target.title}: {done} scored, in the column “{added.columns[0]}”.")
    return ScoredFile(output, notes)


def _outsiders(file: ModelFile, batch: Batch) -> Flags:
    """Patients whom the model's own cohort would have filtered out, as far as the file shows."""
    flags, described = {}, batch.described
    for condition in file.population.filters:
        if condition.column in described.frame:
            with suppress(InputError):  # the column is coded otherwise, and shows nothing
                met = holds(condition, described.frame, described.variables).to_numpy(bool, na_value=True)
                flags[f"outside the model's filter: {condition.text({**described.variables, **file.compared})}"] = ~met
    return flags


def _any(flags: Flags, rows: int) -> np.ndarray:
    return np.any([np.zeros(rows, bool), *flags.values()], axis=0)


def _joined(flags: Flags, rows: int) -> np.ndarray:
    """For each row, the texts whose flag it has."""
    texts = np.full(rows, "", object)
    for text, flagged in flags.items():
        texts[flagged] += np.where(texts[flagged] == "", text, f"; {text}").astype(object)
    return texts
