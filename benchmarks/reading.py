"""Reading 1,000,000 rows by 20 columns (about 200 MB), against `pandas.read_csv`."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import against, seconds
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import read_table


def registry(rows: int) -> bytes:
    """An identifier, a date, three categories and fifteen measurements, a twentieth of them blank."""
    rng = np.random.default_rng(0)
    columns = {
        "id": np.arange(rows),
        "visit": np.datetime64("2005-01-01") + rng.integers(0, 6000, rows),
        "sex": rng.choice(["female", "male"], rows),
        "smoking": rng.choice(["never", "former", "current"], rows),
        "clinic": rng.choice([f"Outpatient clinic number {i}" for i in range(90)], rows),
    }
    for i in range(15):
        values = rng.normal(1000, 200, rows).round(2 if i < 5 else 6)
        columns[f"x{i}"] = pa.array(values, mask=rng.random(rows) < 0.05)
    content = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns), content, pyarrow.csv.WriteOptions(quoting_style="none"))
    return content.getvalue()


def _compare(work: str, content: bytes, **told: object) -> None:
    ours = seconds(lambda: read_table(Source("registry.csv", content)), 2)
    settings = {"parse_dates": ["visit"], "dtype": dict.fromkeys(["sex", "smoking", "clinic"], "category")}
    theirs = seconds(lambda: pd.read_csv(io.BytesIO(content), **settings, **told), 2)
    against(work, ours, "pandas.read_csv", theirs, f"{len(content) / 1e6:.0f} MB; pandas is told the layout")


def run() -> None:
    _compare("Read 100,000 × 20", registry(100_000))
    content = registry(1_000_000)
    _compare("Read 1,000,000 × 20", content)
    content = b"Registry export\n" + content.translate(bytes.maketrans(b",.", b";,"))
    _compare("The same with a title and decimal commas", content, sep=";", decimal=",", skiprows=1)
