"""Inputs that describe the same patients must list them in the same order."""

from typing import Any

import pandas as pd

from diabcore.errors import InputError


def common_index(**inputs: Any) -> pd.Index | None:
    """The one index that the inputs carry, by argument name. Arrays and lists have none, and match by position."""
    indexes = {name: each.index for name, each in inputs.items() if isinstance(getattr(each, "index", None), pd.Index)}
    if not indexes:
        return None
    first, index = next(iter(indexes.items()))
    for name, other in indexes.items():
        if len(other) == len(index) and not other.equals(index):
            raise InputError(
                f"`{first}` and `{name}` have different indexes, so their rows may be different patients. "
                f"Align them, as with `{name}.loc[{first}.index]`, or pass arrays to pair them by position."
            )
    return index
