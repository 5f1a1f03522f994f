"""A risk as one hundred people."""

from diabcore.views.style import EVENT, GREY
from diabcore.views.svg import stroke, tag

_ACROSS, _WIDE, _TALL = 20, 13, 20
_PERSON = "m6.5 2a2.6 2.6 0 1 0 .01 0zm-4 16v-7a4 3.3 0 0 1 8 0v7z"


def people_svg(risk: float, average: float | None = None) -> str:
    """Filled column by column. A line follows the last person whom the cohort's `average` would fill."""
    down, affected = 100 // _ACROSS, round(100 * risk)
    people = [f"M{i // down * _WIDE} {i % down * _TALL}{_PERSON}" for i in range(100)]
    body = tag("path", d="".join(people[:affected]), fill=EVENT)
    body += tag("path", d="".join(people[affected:]), fill=GREY, fill_opacity=0.35)
    if average is not None:
        full, more = divmod(round(100 * average), down)
        edge = f"M{(full + bool(more)) * _WIDE} 0v{more * _TALL}H{full * _WIDE}V{down * _TALL}"
        body += stroke(edge, stroke_dasharray="3 2", stroke_width=1.3)
    box = f"-1 0 {_ACROSS * _WIDE + 2} {down * _TALL}"
    return tag(
        "svg", body, xmlns="http://www.w3.org/2000/svg", viewBox=box, role="img", aria_label=f"{affected} in 100"
    )
