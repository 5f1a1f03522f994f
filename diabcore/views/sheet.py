"""A table of results, as the pages, the report and the workbook all take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from diabcore.estimate import Estimate
from diabcore.formatting import Format, count, interval, number


@dataclass(frozen=True)
class Sheet:
    """Headings are for people and the index is unused. A cell is text, a number, an Estimate or blank."""

    title: str
    frame: pd.DataFrame
    formats: Mapping[str, Format] = field(default_factory=dict)
    note: str = ""

    def shown(self) -> pd.DataFrame:
        """Every cell as text."""
        columns = self.frame.items()
        return pd.DataFrame({name: [self._text(name, cell) for cell in cells] for name, cells in columns})

    def numbers(self) -> pd.DataFrame:
        """Unrounded, with each Estimate spread over three columns."""
        columns: dict[str, list[Any]] = {}
        for name, cells in self.frame.items():
            columns[name] = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
            if any(isinstance(cell, Estimate) for cell in cells):
                for end in ("low", "high"):
                    columns[f"{name}, 95% {end}"] = [getattr(cell, end, None) for cell in cells]
        return pd.DataFrame(columns)

    def numeric_columns(self) -> list[bool]:
        return [any(not isinstance(cell, str) and pd.notna(cell) for cell in cells) for _, cells in self.frame.items()]

    def _text(self, column: str, cell: Any) -> str:
        show = self.formats.get(column, count if pd.api.types.is_integer(cell) else number)
        if isinstance(cell, Estimate):
            return interval(cell, show)
        if isinstance(cell, str):
            return cell
        return "" if pd.isna(cell) else show(cell)
