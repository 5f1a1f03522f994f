"""What the models say about one factor that is off its goal."""

import math
from typing import NamedTuple

from diabcore.clinic.assessment import Values, point_of, row_of
from diabcore.clinic.model_file import TargetModel
from diabcore.clinic.readings import LabResult
from diabcore.data.meaning.related import moved_with
from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.models.nomogram import Nomogram


class ModelRank(NamedTuple):
    depth: int | None = None  # at which it first splits this patient's subgroups
    points: float = 0.0  # on the nomogram, between the value and its goal
    backwards: bool = False  # a model has it running against clinical knowledge

    @property
    def order(self) -> tuple[float, float]:
        return math.inf if self.depth is None else self.depth, -self.points


def rank_of(
    result: LabResult, goal: float | None, model: TargetModel, values: Values, variables: Variables
) -> ModelRank:
    """`goal` is in the base unit, and is None for a category."""
    moves = _moves(result, goal, values, variables)
    nomogram, points, backwards = Nomogram(model.equation), 0.0, False
    for term in model.equation.terms:
        if term.column in moves and (not term.levels or set(moves[term.column]) <= set(term.levels)):
            now, at_goal = moves[term.column]
            if term.direction(at_goal, now) < 0:
                backwards = True
            else:
                points += nomogram.points_at(term, now) - nomogram.points_at(term, at_goal)

    depths = []
    if tree := model.at.tree:
        for depth, step in enumerate(tree.path(row_of(values, tree.columns))):
            if step.how == "value" and step.column in moves:
                rises = concepts()[str(variables[step.column].concept)].healthy == "lower"
                if step.riskier if step.split.cutoff is None else bool(tree.riskier_side(step.node)) == rises:
                    depths.append(depth)
                else:
                    backwards = True
    return ModelRank(min(depths, default=None), points, backwards)


def _moves(
    result: LabResult, goal: float | None, values: Values, variables: Variables
) -> dict[str, tuple[float | str, float | str]]:
    """Now and at the goal: its own column, and the weight that goes with a BMI or the creatinine with an eGFR."""
    concept, variable, now = concepts()[result.concept], result.measure.variable, point_of(values)
    if goal is None:
        ends = concept.ends_of(variable.levels)
        return {result.column: (result.level, ends[0])} if ends else {}
    if result.column not in now:
        return {}
    # The end that is off its goal, as it prints: the middle of a range, or an unrounded value, may be within it.
    now[result.column] = result.measure.stored(result.ends[concept.healthy == "lower"])
    at_goal = {result.column: result.measure.stored(result.limit(goal))}
    at_goal |= moved_with(result.column, now, now | at_goal, variables)
    return {column: (now[column], value) for column, value in at_goal.items() if column in now}
