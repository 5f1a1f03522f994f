"""Scoring a whole file of patients with a model file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.clinic.assessment import cohort_range
from diabcore.clinic.batch import Batch, miscoded
from diabcore.clinic.checks import Fault, beyond_model
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.data.cohort.conditions import holds
from diabcore.data.meaning.variable import OTHER
from diabcore.data.reading.table import Table
from diabcore.errors import InputError
from diabcore.formatting import plural

_MOST_CAUSES = 3


@dataclass(frozen=True)
class ScoredFile:
    frame: pd.DataFrame  # the file's own cells, then the scores
    notes: list[str]
    table: Table  # as it was read


@dataclass(frozen=True)
class Checked:
    """A file's rows, as one model can take them."""

    X: pd.DataFrame
    refusals: list[Fault]
    remarks: list[Fault]

    @property
    def refused(self) -> np.ndarray:
        return _any(self.refusals, len(self.X))

    @property
    def causes(self) -> str:
        """The commonest reasons for refusing a row, as a sentence."""
        counts = sorted(((int(np.sum(fault.rows)), fault.text) for fault in self.refusals), reverse=True)
        causes = [f"{text} ({plural(rows, 'row')})" for rows, text in counts if rows]
        if len(causes) > _MOST_CAUSES + 1:
            causes[_MOST_CAUSES:] = [f"and {len(causes) - _MOST_CAUSES} rarer reasons"]
        return f"Not scored: {'; '.join(causes)}." if causes else ""

    def among(self, rows: np.ndarray) -> "Checked":
        refusals, remarks = (
            [each._replace(rows=each.rows[rows]) for each in faults] for faults in (self.refusals, self.remarks)
        )
        return Checked(self.X.iloc[rows].reset_index(drop=True), refusals, remarks)


def checked(model: TargetModel, batch: Batch) -> Checked:
    batch.require_ready()
    X, refusals, remarks = batch.X.copy(deep=False), list(batch.contradictions), list[Fault]()
    for name in model.columns:
        column, label = batch.columns[name], batch.columns[name].variable.label
        faults, term = list(column.faults), model.equation.term(name) if name in model.equation.columns else None
        levels = term.levels if term else column.variable.levels
        if levels and OTHER in levels:
            unseen = (X[name].notna() & ~X[name].isin(levels)).to_numpy()
            X[name] = X[name].mask(unseen, OTHER)
            unseen = unseen if column.unseen is None else unseen | column.unseen
            remarks.append(Fault(name, f"{label} is a level that the model never saw, scored as {OTHER}", unseen))
        elif levels:  # the equation has no term for a level that was rare in its cohort
            X[name] = X[name].where(X[name].isin(levels))
            faults += [] if column.unseen is None else [miscoded(column.variable, column.unseen)]
        if term:
            refusals += faults
            remarks.append(Fault(name, f"{label} assumed", X[name].isna().to_numpy()))
        else:
            remarks += [fault._replace(text=f"{fault.text}, so taken as blank") for fault in faults]
        if column.own:
            remarks.append(Fault(name, f"{label} worked out", (column.values.isna() & X[name].notna()).to_numpy()))
        if ends := cohort_range(model, name):
            outside = (X[name] < ends[0] - 1e-9) | (X[name] > ends[1] + 1e-9)
            remarks.append(Fault(name, f"{label} extrapolated", outside.to_numpy()))

    for fault in beyond_model(model, X, {name: Measure(each.variable) for name, each in batch.columns.items()}):
        explained = _any((each for each in refusals if each.column == fault.column), len(X))
        refusals.append(fault._replace(rows=fault.rows & ~explained))
    if model.equation.terms:
        blank = X[model.equation.columns].isna().all(axis=1).to_numpy() & ~_any(refusals, len(X))
        refusals.append(Fault("", "every value that the model uses is blank", blank))
    return Checked(X, refusals, remarks)


def scores(file: ModelFile, model: TargetModel, batch: Batch) -> pd.DataFrame:
    """A row for each of the batch's. One that cannot be scored is blank, but for its `note`."""
    rows = checked(model, batch)
    X, refused = rows.X, rows.refused
    result = model.equation.predict(X, model.at.horizon).rename(columns={"low": "risk_low", "high": "risk_high"})
    if not model.has_interval:
        result = result[["risk"]]
    if tree := model.at.tree:
        place = pd.Index([leaf.id for leaf in tree.leaves]).get_indexer(tree.route(X))
        result["subgroup"] = pd.Categorical([tree.rule(leaf.id, file.variables) for leaf in tree.leaves])[place]
        result["subgroup_rate"] = np.array([leaf.rate.value for leaf in tree.leaves])[place]
    if model.at.fcp:
        result["fcp_index"] = model.at.fcp.index(X)
    result.loc[refused] = np.nan
    remarks = _joined([*_outsiders(file, batch), *rows.remarks], len(X))
    result["note"] = remarks.mask(refused, "Not scored: " + _joined(rows.refusals, len(X)))
    return result


def scored_file(file: ModelFile, batch: Batch) -> ScoredFile:
    """With several targets, each score's name ends in its own."""
    output, notes = batch.cells, []
    for model in file.targets:
        result = scores(file, model, batch)
        ending = "_" + re.sub(r"\W+", "_", model.target.title.lower()) if len(file.targets) > 1 else ""
        added = result.add_suffix(ending)
        while added.columns.isin(output.columns).any():
            added = added.add_prefix("new_")
        output = pd.concat([output, added], axis=1)
        done = f"{result['risk'].count():,} of {plural(len(result), 'row')}"
        notes.append(f"{model.target.title}: {done} scored, in the column “{added.columns[0]}”.")
        if result["risk"].hasnans and (causes := checked(model, batch).causes) not in notes:
            notes.append(causes)
    return ScoredFile(output, notes, batch.table)


def _outsiders(file: ModelFile, batch: Batch) -> Iterator[Fault]:
    """Patients whom the model's own cohort would have filtered out, as far as the file shows."""
    described = batch.described
    for condition in file.population.filters:
        if condition.column in set(described.frame) - {question.column for question in described.questions}:
            with suppress(InputError):  # the column is coded otherwise, and shows nothing
                met = holds(condition, described.frame, described.variables).to_numpy(bool, na_value=True)
                yield Fault(
                    condition.column, f"outside the model's filter: {condition.text(described.variables)}", ~met
                )


def _any(faults: Iterable[Fault], rows: int) -> np.ndarray:
    return np.any([np.zeros(rows, bool), *(fault.rows for fault in faults)], axis=0)


def _joined(faults: Iterable[Fault], rows: int) -> pd.Series:
    """For each row, the texts of the faults that it has. Each set of faults is spelled once."""
    texts, place = [""], np.zeros(rows, int)
    for _, text, flagged in faults:
        which, earlier = pd.factorize(place[flagged])
        place[flagged] = len(texts) + which
        texts += [f"{texts[each]}; {text}" if each else text for each in earlier]
    return pd.Series(pd.array(texts, "str")[place])
