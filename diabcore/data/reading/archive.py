"""A zip file that holds one table."""

import io
import zipfile
from pathlib import PurePosixPath

from diabcore.data.reading import limits
from diabcore.data.reading.findings import examples
from diabcore.data.reading.source import Source
from diabcore.errors import InputError


def is_archive(content: bytes) -> bool:
    """A workbook is a zip file too."""
    return content.startswith(b"PK\x03\x04") and "xl/workbook.xml" not in _opened(content).namelist()


def only_table(content: bytes, suffixes: set[str]) -> Source:
    archive, tables = _opened(content), []
    for member in archive.infolist():
        path = PurePosixPath(member.filename.lower())
        if path.suffix[1:] in suffixes and not path.name.startswith((".", "~$", "readme", "licen")):
            tables.append(member)
    if not tables:
        raise InputError("This is a zip file with no table in it. Save the table as .xlsx or CSV.")
    if len(tables) > 1:
        names = examples(member.filename for member in tables)
        raise InputError(f"The zip file holds {names}. Unzip it, and open one of them.")
    (table,) = tables
    limits.check_unpacked(table.file_size, limits.MEGABYTES)
    # Python's other methods of unpacking cannot be stopped at the size that the archive states.
    if table.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or table.flag_bits & 1:
        raise InputError("The zip file has a password, or an unusual compression. Unzip it first.")
    with archive.open(table) as file:
        return Source(PurePosixPath(table.filename).name, file.read(table.file_size))


def _opened(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))
