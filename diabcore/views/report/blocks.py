"""What a report is made of, and how an outcome's horizons are brought together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from diabcore.data.cohort.settings import Target, years
from diabcore.formatting import exact, listing
from diabcore.views.sheet import Compound, Sheet


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    starts_page: bool = False


@dataclass(frozen=True)
class Picture:
    caption: str
    drawing: str | list[go.Figure]  # SVG, or panels that stand side by side


Block = Heading | Picture | Sheet | str


def across(sheets: Mapping[Target, Sheet], note: str | None = None) -> Sheet:
    """One table for all the horizons, with a column to say which is which."""
    first = next(iter(sheets.values()))
    frames = [sheet.frame.astype(object) for sheet in sheets.values()]
    for target, frame in zip(sheets, frames, strict=True):
        if horizon := target.horizon:  # printed once, but in every row of the workbook
            frame.insert(0, "Years", [Compound("" if row else exact(horizon), horizon) for row in range(len(frame))])
    formats = {name: show for sheet in sheets.values() for name, show in sheet.formats.items()}
    if note is None:
        note = said_once({target: sheet.note for target, sheet in sheets.items()})
    return Sheet(first.title, pd.concat(frames, ignore_index=True), formats, note)


def said_once(texts: Mapping[Target, str]) -> str:
    """Each different text, after the horizons that it holds for unless that is all of them."""
    sentences = []
    for text in filter(None, dict.fromkeys(texts.values())):
        own = [target for target in texts if texts[target] == text]
        sentences.append(text if len(own) == len(texts) else f"At {horizons_of(own)}: {text}")
    return " ".join(sentences)


def horizons_of(targets: Iterable[Target]) -> str:
    *earlier, last = (target.horizon or 0 for target in targets)
    return listing([*map(exact, earlier), years(last)])


def at(title: str, target: Target) -> str:
    return f"{title}, at {years(target.horizon)}" if target.horizon else title


def sheet_at(sheet: Sheet, target: Target) -> Sheet:
    return replace(sheet, title=at(sheet.title, target))
