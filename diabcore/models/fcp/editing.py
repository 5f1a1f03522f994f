"""Changes to an FCP hierarchy. Each gives a new one, or an InputError that says why it would be invalid."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from diabcore.errors import InputError
from diabcore.models.fcp.spec import Group, Indicator, Member

M = TypeVar("M", bound=Member)


def latest(spec: Group, member: M) -> M:
    """The member as it now stands: two quick edits can both come from one view of the model."""
    for each in spec.everything():
        if each.key == member.key:
            return cast(M, each)
    raise InputError(f"“{member.name}” is no longer in the model.")


def changed(spec: Group, member: Member, **settings: Any) -> Group:
    if member.key == spec.key:
        return spec.replace(**settings)
    return _swapped(spec, {member.key: [latest(spec, member).replace(**settings)]})


def turned_round(spec: Group, indicator: Indicator) -> Group:
    best, worst = latest(spec, indicator).ends
    return changed(spec, indicator, best=worst, worst=best)


def added(spec: Group, group: Group, member: Member) -> Group:
    return changed(spec, group, children=(*latest(spec, group).children, member))


def removed(spec: Group, members: Sequence[Member]) -> Group:
    """A group that loses its last member goes too."""
    return _swapped(spec, {member.key: [] for member in members})


def moved(spec: Group, member: Member, destination: Group) -> Group:
    member, destination = latest(spec, member), latest(spec, destination)
    if isinstance(member, Group) and destination in member.groups():
        raise InputError(f"“{member.name}” cannot be part of itself.")
    return _swapped(spec, {member.key: []}, {destination.key: member})


def grouped(spec: Group, name: str, members: Sequence[Member]) -> Group:
    """Gather siblings under a new group that carries their weight, so that at p = 1 no index changes."""
    if not members:
        raise InputError("Choose the members of the new group.")
    members = [latest(spec, each) for each in members]
    group = Group.parse({"name": name, "weight": sum(each.weight for each in members), "children": members})
    return _swapped(spec, {each.key: [] for each in members} | {members[0].key: [group]})


def ungrouped(spec: Group, group: Group) -> Group:
    group = latest(spec, group)
    members = [child.replace(weight=group.weight * share) for child, share in group.members()]
    return _swapped(spec, {group.key: members})


def _swapped(spec: Group, swaps: dict[str, list[Member]], arrivals: dict[str, Member] | None = None) -> Group:
    def children(group: Group) -> list[Member]:
        kept: list[Member] = []
        for child in group.children:
            if child.key in swaps or not isinstance(child, Group):
                kept += swaps.get(child.key, [child])
            elif remaining := children(child):
                kept.append(child.replace(children=remaining))
        return [*kept, arrivals[group.key]] if arrivals and group.key in arrivals else kept

    return spec.replace(children=children(spec))
