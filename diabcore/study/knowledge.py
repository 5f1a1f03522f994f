"""What the vocabulary knows about a study's columns, in the form that the models take."""

from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts


def known_directions(variables: Variables) -> dict[str, int | tuple[str, str]]:
    """+1 where a higher number is worse, −1 where a lower one is, and a category's best and worst levels."""
    directions: dict[str, int | tuple[str, str]] = {}
    for name, variable in variables.items():
        concept = concepts().get(variable.concept or "")
        if concept is None or concept.healthy is None:
            continue
        if variable.kind == "number":
            directions[name] = 1 if concept.healthy == "lower" else -1
        elif ends := concept.ends_of(tuple(map(variable.code_of, variable.levels))):  # so that no name changes a model
            directions[name] = variable.name_of(ends[0]), variable.name_of(ends[1])
    return directions


def clinical_groups(variables: Variables) -> dict[str, str]:
    known = {name: concepts().get(variable.concept or "") for name, variable in variables.items()}
    return {name: concept.group.capitalize() for name, concept in known.items() if concept and concept.group}
