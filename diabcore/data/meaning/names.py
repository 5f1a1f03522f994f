"""The user's names for codes. They come last, so that they change no type, order or number."""

import pandas as pd

from diabcore.data.meaning.variable import Variable
from diabcore.data.reading.levels import regrouped
from diabcore.data.reading.options import ColumnOptions

_AS_READ = {"0": "No", "1": "Yes"}


def with_names(column: pd.Series, variable: Variable, options: ColumnOptions) -> tuple[pd.Series, Variable]:
    """A category's levels are renamed in place, and two with one name become one. A number stays a number."""
    if not (options.names or options.levels):
        return column, variable
    if not variable.levels:
        return column, variable.replace(names=options.names if variable.kind == "number" else {})
    given = {level: level for level in options.levels} | options.names  # to put a level in order is to name it too
    if any(f"{code}.0" in variable.levels for code in options.names):  # the file writes the code 1 as 1.0
        column = column.cat.rename_categories(lambda level: level if level[:-2] in variable.levels else _whole(level))
        codes = list(column.cat.categories)
        first = [code for code in map(_whole, options.levels) if code in codes]
        column = column.cat.reorder_categories(list(dict.fromkeys([*first, *codes])))
        variable = variable.replace(levels=tuple(column.cat.categories))
        given = {code: code for code in codes} | {_whole(code): name for code, name in options.names.items()}
    names = {code if code in variable.levels else _AS_READ.get(code, code): name for code, name in given.items()}
    names = {code: names[code] for code in variable.levels if code in names}
    places, levels = pd.factorize(pd.Index([names.get(code, code) for code in variable.levels], dtype="str"))
    return regrouped(column, places, levels), variable.replace(levels=tuple(levels), names=names)


def _whole(code: str) -> str:
    return code.removesuffix(".0")
