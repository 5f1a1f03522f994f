"""A table of results, as the pages, the report and the workbook all take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from diabcore.estimate import Estimate
from diabcore.formatting import Format, count, interval, number, percent


@dataclass(frozen=True)
class Compound:
    """A cell that holds several numbers, such as a mean and its SD. A spreadsheet gives each a column."""

    text: str
    value: float
    others: Mapping[str, float] = field(default_factory=dict)  # by what they are


@dataclass(frozen=True)
class Sheet:
    """Headings are for people and the index is unused. A cell is text, a number, an Estimate, a Compound or blank."""

    title: str
    frame: pd.DataFrame
    formats: Mapping[str, Format] = field(default_factory=dict)
    note: str = ""

    def shown(self) -> pd.DataFrame:
        """Every cell as text."""
        columns = self.frame.items()
        return pd.DataFrame({name: [self._text(name, cell) for cell in cells] for name, cells in columns})

    def numbers(self) -> pd.DataFrame:
        """Unrounded, with each Estimate or Compound spread over several columns."""
        columns: dict[str, list[Any]] = {}
        for name, cells in self.frame.items():
            columns[name] = [cell.value if isinstance(cell, Estimate | Compound) else cell for cell in cells]
            others = [_other_numbers(cell) for cell in cells]
            for part in dict.fromkeys(part for each in others for part in each):
                columns[f"{name}, {part}"] = [each.get(part) for each in others]
        return pd.DataFrame(columns)

    def numeric_columns(self) -> list[bool]:
        return [any(not isinstance(cell, str) and pd.notna(cell) for cell in cells) for _, cells in self.frame.items()]

    def _text(self, column: str, cell: Any) -> str:
        show = self.formats.get(column, count if pd.api.types.is_integer(cell) else number)
        if isinstance(cell, Estimate):
            return interval(cell, show)
        if isinstance(cell, Compound):
            return cell.text
        if isinstance(cell, str):
            return cell
        return "" if pd.isna(cell) else show(cell)


def _other_numbers(cell: Any) -> Mapping[str, float]:
    if isinstance(cell, Estimate):
        return {"95% low": cell.low, "95% high": cell.high}
    return cell.others if isinstance(cell, Compound) else {}


def count_cell(patients: int, share: float) -> Compound:
    return Compound(f"{count(patients)} ({percent(share)})", patients, {"share": share})


def quartiles_cell(low: float, middle: float, high: float, show: Format = number) -> Compound:
    text = interval(Estimate(middle, low, high), show)
    return Compound(text, middle, {"lower quartile": low, "upper quartile": high})
