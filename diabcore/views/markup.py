"""HTML from the templates in `assets/`, with everything escaped unless it is marked as ours."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from diabcore.paths import ASSETS
from diabcore.views.style import FONT

_templates = Environment(
    loader=FileSystemLoader([ASSETS / "templates", ASSETS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["font"] = FONT


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(**values)
