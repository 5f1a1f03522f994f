import io
import zipfile

import pytest

from diabcore.data.reading import limits
from diabcore.errors import InputError

TABLE = "age;crp\n61;4,7\n55;2\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_the_one_table_in_a_zip_is_read(read):
    content = zipped({"export/Clinic.CSV": TABLE, "__MACOSX/export/._Clinic.CSV": "x", "README.txt": "x", "a.pdf": "x"})
    assert read(content, "export.zip").frame.to_dict("list") == {"age": [61, 55], "crp": [4.7, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": TABLE, "b.csv": TABLE}), "“a.csv” and “b.csv”"),
        (zipped({"inner.zip": zipped({"a.csv": TABLE})}), "no table"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"a.csv": "1\n" * 2**20}), "unpacks to more than the limit of 1 MB"),
        (zipped({"a.csv": ""}), "is empty"),
        (zipped({"a.csv": TABLE})[:-30], "cut short"),
    ],
    ids=["two", "nested", "bzip2", "large", "empty", "cut"],
)
def test_any_other_zip_is_refused_with_the_cause(read, monkeypatch, content, message):
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    with pytest.raises(InputError, match=message):
        read(content, "export.zip")
