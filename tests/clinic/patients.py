"""Typing a patient in by concept, whatever the model's columns are called."""

from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.goals import GoalsFile
from diabcore.clinic.priorities import priorities


def consult(file, profile=None, **values):
    """A value is what would be typed, or that and its unit."""
    consultation = Consultation(form_of(file))
    columns = {variable.concept: name for name, variable in consultation.form.variables.items()}
    for key, value in values.items():
        if isinstance(value, tuple):
            value, consultation.units[columns[key]] = value
        consultation.enter(columns[key], None if value is None else str(value))
    consultation.choices.profile = profile
    consultation.choices.suggested_then = plan_for(file, consultation).suggested
    return consultation


def plan_for(file, consultation, clinic=None):
    return priorities(file, file.targets[0], consultation, clinic or GoalsFile())
