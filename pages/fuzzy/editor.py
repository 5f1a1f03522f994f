"""The controls that build and edit the FCP hierarchy. Every change goes straight into the study."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.meaning.variable import title_of
from diabcore.data.meaning.vocabulary import concepts
from diabcore.errors import InputError
from diabcore.models.fcp import editing
from diabcore.models.fcp.spec import Group, Indicator, Member
from diabcore.study import fuzzy
from diabcore.study.levels import TO_CODES, fcp_in, named_fcp
from diabcore.views.fcp.figures import hierarchy_dot
from diabcore.views.fcp.tables import idle_sentence, name_of
from diabcore.views.tree.drawing import inline_svg
from pages.shell.components import show_picture
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, literal, show_refusal

_CHOSEN = "fcp chosen"


@dataclass(frozen=True)
class Editor:
    tab: Tab
    cohort: CohortAt
    drawn: Group  # the study's model, or else the one fitted to the data

    @property
    def spec(self) -> Group:
        return named_fcp(self.tab.analysis) or self.drawn

    @property
    def chosen(self) -> Member:
        key = st.session_state.get(_CHOSEN)
        return next((member for member in self.spec.everything() if member.key == key), self.spec)

    def show_hierarchy(self) -> None:
        spec, variables = self.spec, self.cohort.variables
        members = spec.everything()
        svg = inline_svg(hierarchy_dot(spec, variables, self.chosen))
        show_picture(svg, "hierarchy", on_pick=lambda place: self._choose(members[place].key))
        st.caption(literal(f"Click a box to edit it. {idle_sentence(spec, variables)}"))

    def show_controls(self) -> None:
        """Those of the member that the user has chosen."""
        member, members = self.chosen, {member.key: member for member in self.spec.everything()}
        bound(
            st.selectbox,
            "Indicator or group to edit",
            member.key,
            self._choose,
            key="fcp member",
            options=list(members),
            format_func={key: self._name(each) for key, each in members.items()}.get,
        )
        if member.key != self.spec.key:
            self._place(member)
        if isinstance(member, Group):
            self._group(member)
        else:
            self._indicator(member)
        show_refusal("fcp action")

    def show_starts(self) -> None:
        with st.container(horizontal=True):
            st.button(
                "Start again",
                disabled=self.tab.study.fcp is None and self.tab.study.fcp_starts_clinically,
                on_click=partial(self.tab.change, fcp=None, fcp_starts_clinically=True),
                help="Drops your edits. Directions and groups come from clinical knowledge, and weights from the data.",
            )
            with st.popover("Start from the paper"):
                self._paper()
            if faults := fuzzy.misfits(self.spec, self.cohort):
                misfits = [indicator for indicator, _ in faults]
                if len(misfits) < len(self.spec.weighted()):
                    self._button("Remove what does not fit", lambda: editing.removed(self.spec, misfits))

    def _place(self, member: Member) -> None:
        parent, groups = self.spec.parent_of(member), {group.name: group for group in self.spec.groups()}
        self._number(member, "Relative weight", "weight", step=0.05)
        if len(groups) > 1:
            self._control(
                st.selectbox,
                "Part of",
                member,
                parent.name,
                lambda name: editing.moved(self.spec, member, groups[name]),
                options=list(groups),
            )

    def _group(self, group: Group) -> None:
        self._control(
            st.slider,
            "Balancing factor, p",
            group,
            group.p,
            lambda p: editing.changed(self.spec, group, p=p),
            min_value=1.0,
            max_value=max(5.0, group.p),
            step=0.1,
            format="%.1f",
            help="At 1, good values offset bad ones. At 3 they hardly do.",
        )

        def renamed(name: str) -> Group:
            spec = editing.changed(self.spec, group, name=name.strip())
            self._choose(group.replace(name=name.strip()).key)
            return spec

        if group.key != self.spec.key:
            self._control(st.text_input, "Name", group, group.name, renamed, max_chars=60)
        with st.container(horizontal=True):
            self._add_indicator(group)
            self._add_group(group)
            if group.key != self.spec.key:
                self._button("Ungroup", lambda: editing.ungrouped(self.spec, group))

    def _indicator(self, indicator: Indicator) -> None:
        if indicator.levels:
            levels = dict.fromkeys([*fuzzy.levels_in(self.cohort, indicator.column), *indicator.levels])
            st.caption("Each level's value, from 0 (best) to 1 (worst):")
            with st.container(horizontal=True):
                for level in levels:
                    self._level(indicator, level)
        else:
            variable = self.cohort.variables.get(indicator.column)
            unit = f", {variable.unit}" if variable and variable.unit else ""
            best, worst = indicator.ends
            step = float(f"{abs(worst - best) / 20:.0e}")
            with st.container(horizontal=True):
                self._number(indicator, f"Best{unit}", "best", step)
                self._number(indicator, f"Worst{unit}", "worst", step)
            self._number(indicator, f"Measurement error, ±{unit[1:]}", "error", step)
        with st.container(horizontal=True):
            if not indicator.levels:
                self._button("Swap best and worst", lambda: editing.turned_round(self.spec, indicator))
            if len(self.spec.indicators()) > 1:
                self._button("Remove", lambda: editing.removed(self.spec, [indicator]))

    def _level(self, indicator: Indicator, level: str) -> None:
        def valued(value: float | None) -> Group:
            if value is None:
                raise InputError(f"The level {level} needs a value.")
            levels = editing.latest(self.spec, indicator).levels | {level: value}
            return editing.changed(self.spec, indicator, levels=levels)

        value = indicator.levels.get(level)
        self._control(st.number_input, level, indicator, value, valued, step=0.1, format="%.3g")

    def _add_indicator(self, group: Group) -> None:
        taken = {indicator.column for indicator in self.spec.indicators()}
        unused = [column for column in self.cohort.X if column not in taken]

        def added(column: str) -> Group:
            indicator = fuzzy.new_indicator(self.cohort, column, group)
            self._choose(indicator.key)
            return editing.added(self.spec, group, indicator)

        if unused:
            with st.popover("Add an indicator"):
                title = partial(title_of, variables=self.cohort.variables)
                column = st.selectbox(literal(f"Predictor to add to {group.name}"), unused, format_func=title)
                self._button("Add", lambda: added(column))

    def _add_group(self, parent: Group) -> None:
        children = {child.key: child for child in parent.children}

        def gathered() -> Group:
            # Read now, as a name typed just before the click arrives along with it.
            name, keys = st.session_state["fcp group name"].strip(), st.session_state["fcp group members"]
            spec = editing.grouped(self.spec, name, [children[key] for key in keys])
            self._choose(next(group.key for group in spec.groups() if group.name == name))
            st.session_state.update({"fcp group name": "", "fcp group members": []})
            return spec

        with st.popover("Make a group"):
            st.text_input("Name of the new group", key="fcp group name", max_chars=60)
            names = {key: self._name(child) for key, child in children.items()}
            label = literal(f"Its members, from {parent.name}")
            st.multiselect(label, list(names), format_func=names.__getitem__, key="fcp group members")
            self._button("Group them", gathered)

    def _paper(self) -> None:
        variables, numbers = self.cohort.variables, list(self.cohort.X.select_dtypes("number"))
        st.caption(
            "Ghosh's weights and best and worst values, converted to your units. They were made to detect "
            "diabetes in Pima women. What is not measured is left out."
        )
        options, columns, halves = [None, *numbers], {}, st.columns(2)
        for position, (key, match) in enumerate(fuzzy.paper_matches(self.cohort).items()):
            columns[key] = halves[position % 2].selectbox(
                concepts()[key].label,
                options,
                options.index(match),
                format_func=lambda column: variables[column].title if column else "Not measured",
                placeholder="Not measured",
            )
        self._button("Use the paper's table", lambda: fuzzy.from_paper(columns, variables), key="fcp paper")
        show_refusal("fcp paper")

    def _number(self, member: Member, label: str, field: str, step: float) -> None:
        def change(value: float) -> Group:
            return editing.changed(self.spec, member, **{field: value})

        self._control(st.number_input, label, member, getattr(member, field), change, step=step, format="%.4g")

    def _control(
        self, widget: Any, label: str, member: Member, value: Any, change: Callable[[Any], Group], **options: Any
    ) -> None:
        key = f"fcp {member.key} {widget.__name__} {label}"
        bound(widget, label, value, lambda new: self._commit(lambda: change(new)), key=key, **options)

    def _button(self, label: str, change: Callable[[], Group], key: str = "fcp action") -> None:
        st.button(label, on_click=lambda: attempt(self._commit, change, key=key))

    def _commit(self, change: Callable[[], Group]) -> None:
        with fuzzy.in_labels(self.cohort.variables):
            self.tab.change(fcp=fcp_in(self.tab.analysis, change(), TO_CODES))

    def _choose(self, key: str) -> None:
        st.session_state[_CHOSEN] = key

    def _name(self, member: Member) -> str:
        return name_of(member, self.cohort.variables)
