"""A study holds each level by its code, and models know it by its name. These go from one to the other."""

from collections.abc import Callable

from diabcore.data.meaning.variable import Variable
from diabcore.models.cart.settings import Edit
from diabcore.models.fcp.spec import Group, Member
from diabcore.study.analysis import Analysis

Translation = Callable[[Variable, str], str]
TO_NAMES: Translation = Variable.name_of
TO_CODES: Translation = Variable.code_of


def _translated(analysis: Analysis, column: str | None, level: str, direction: Translation) -> str:
    if column is None or not analysis.study.reading.column(column).names:
        return level
    variable = analysis.described.get().variables.get(column)
    return direction(variable, level) if variable else level


def edit_in(analysis: Analysis, edit: Edit, direction: Translation) -> Edit:
    levels = (_translated(analysis, edit.column, level, direction) for level in edit.levels)
    return edit.replace(levels=tuple(dict.fromkeys(levels)))


def fcp_in(analysis: Analysis, spec: Group, direction: Translation) -> Group:
    def translated(member: Member) -> Member:
        if isinstance(member, Group):
            return fcp_in(analysis, member, direction)
        levels = member.levels.items()
        return member.replace(levels={_translated(analysis, member.column, k, direction): v for k, v in levels})

    return spec.replace(children=tuple(map(translated, spec.children)))


def named_fcp(analysis: Analysis) -> Group | None:
    """The FCP model that the study sets, if it does."""
    return analysis.study.fcp and fcp_in(analysis, analysis.study.fcp, TO_NAMES)
