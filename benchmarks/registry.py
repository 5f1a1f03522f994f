"""An invented registry of any size."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

_MEASUREMENTS = {  # mean, SD, decimals, log odds ratio per SD
    "age": (62, 10, 0, 0.5),
    "hba1c": (8, 1, 1, 0.4),
    "sbp": (138, 16, 0, 0.3),
    "dbp": (76, 7, 0, 0),
    "bmi": (30, 4, 1, 0.15),
    "ldl": (115, 20, 0, 0.2),
    "hdl": (50, 8, 0, -0.2),
    **{f"marker_{letter}": (100, 15, 2, 0.1 * (i % 2)) for i, letter in enumerate("abcdefghi")},
}


def write_registry(
    rows: int, folder: Path, seed: int = 0, columns: int = 20, sites: int = 0, blanks: float = 0, timed: bool = False
) -> Path:
    """Sixteen correlated measurements, four of them a tenth blank; four categories; and `complication`.

    Further `columns` are measurements without an effect. With `sites`, the region has that many levels.
    `blanks` is the share missing from every measurement. If `timed`, there are `years` of follow-up, and deaths.
    """
    rng = np.random.default_rng(seed)
    shared, table, log_odds = rng.normal(size=rows), {}, np.full(rows, -2.0)
    further = {f"assay_{number}": (100, 15, 2, 0) for number in range(columns - 20)}
    for place, (name, (mean, sd, decimals, effect)) in enumerate((_MEASUREMENTS | further).items()):
        z = (0.4 * shared + 0.9 * rng.normal(size=rows)).clip(-4, 4)
        log_odds += effect * z
        blank = rng.random(rows) < (blanks or 0.1 * (place % 4 == 1))
        table[name] = np.where(blank, np.nan, (mean + sd * z).round(decimals))
    for name, levels in {
        "sex": ["Female", "Male"],
        "smoking": ["Never", "Former", "Current"],
        "insulin": ["No", "Yes"],
        "region": [f"Site {number}" for number in range(sites)] or ["North", "East", "South", "West"],
    }.items():
        codes = rng.integers(len(levels), size=rows)
        log_odds += 0.2 * codes * (name != "region")
        table[name] = pd.Categorical.from_codes(codes, levels)
    table["complication"] = (log_odds + rng.logistic(size=rows) > 0).astype(int)
    if timed:
        ends = np.array([rng.exponential(4 / np.exp(log_odds)), rng.exponential(30, rows), rng.uniform(1, 12, rows)])
        table["years"] = ends.min(axis=0).round(3) + 0.001
        table["complication"] = pd.Categorical.from_codes(ends.argmin(axis=0), ["Yes", "Died", "No"])
    path = folder / f"registry-{rows}-{columns}-{sites}-{blanks * 100:.0f}-{timed:d}-{seed}.csv"
    pyarrow.csv.write_csv(pa.table(pd.DataFrame(table)), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path
