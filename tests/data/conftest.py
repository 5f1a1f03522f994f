import pytest

from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import read_table


@pytest.fixture(scope="session")
def read():
    """Reads text or bytes as a file, with options given by keyword."""

    def read_(content, name="clinic.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        return read_table(Source(name, content), ReadOptions.parse(options))

    return read_


@pytest.fixture(scope="session")
def column(read):
    """Reads cells as the column `x` of a file, with that column's options given by keyword."""

    def column_(*cells, separator=",", **options):
        rows = [f'{row}{separator}"{cell}"' for row, cell in enumerate(cells, 1)]
        return read("\n".join([f"id{separator}x", *rows]), columns={"x": options})

    return column_
