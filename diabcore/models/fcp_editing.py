"""Changes to an FCP hierarchy. Each gives a new one, or an InputError that says why it would be invalid."""

from collections.abc import Sequence
from typing import Any

from diabcore.errors import InputError
from diabcore.models.fcp_spec import Group, Member


def changed(spec: Group, member: Member, **settings: Any) -> Group:
    return (
        spec.replace(**settings)
        if member == spec
        else _swapped(spec, {member.key: [member.replace(**settings)]})
    )


def added(spec: Group, group: Group, member: Member) -> Group:
    return changed(spec, group, children=(*group.children, member))


def removed(spec: Group, members: Sequence[Member]) -> Group:
    """A group that loses its last member goes too."""
    return _swapped(spec, {member.key: [] for member in members})


def moved(spec: Group, member: Member, destination: Group) -> Group:
    if isinstance(member, Group) and destination in member.groups():
        raise InputError(f"“{member.name}” cannot be part of itself.")
    return _swapped(spec, {member.key: []}, {destination.key: member})


def grouped(spec: Group, name: str, members: Sequence[Member]) -> Group:
    """Gather siblings under a new group that carries their weight, so that at p = 1 no index changes."""
    if not members:
        raise InputError("Choose the members of the new group.")
    group = Group.parse({"name": name, "weight": sum(each.weight for each in members), "children": members})
    return _swapped(spec, {each.key: [] for each in members} | {members[0].key: [group]})


def ungrouped(spec: Group, group: Group) -> Group:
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
