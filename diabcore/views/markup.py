"""HTML from the templates in `assets/`, with everything escaped unless it is marked as ours."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from diabcore.paths import ASSETS
from diabcore.views.direction import in_order
from diabcore.views.font import FONT, embedded_faces

_templates = Environment(
    loader=FileSystemLoader([ASSETS / "templates", ASSETS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: in_order(value) if type(value) is str else value,  # markup is a subclass
)
_templates.globals.update(font=FONT, embedded_faces=embedded_faces)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(**values)
