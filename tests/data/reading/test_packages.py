import numpy as np
import pandas as pd
import pyreadstat
import pytest

from diabcore.data.reading.table import read_table

WRITERS = {"dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport, "sav": pyreadstat.write_sav}
DAYS = 21_366  # from 1 January 1960 to 1 July 2018
SPSS_SECONDS = 13_749_782_400  # from 14 October 1582


def written(folder, suffix, values, display, **settings):
    path = folder / f"a.{suffix}"
    WRITERS[suffix](pd.DataFrame({"x": values}, dtype=float), path, variable_format={"x": display}, **settings)
    return read_table(path).frame["x"]


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "expected"),
    [
        ("dta", "%td", DAYS, "2018-07-01"),
        ("dta", "%tdMon_dd,_CCYY", DAYS, "2018-07-01"),
        ("dta", "%-dD_m_Y", -1, "1959-12-31"),
        ("dta", "%tcCCYY.NN.DD_HH:MM", (DAYS * 24 + 9) * 3_600_000, "2018-07-01 09:00"),
        ("dta", "%tw", 58 * 52 + 1, "2018-01-08"),
        ("dta", "%tm", 58 * 12 + 6, "2018-07-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 58 * 2 + 1, "2018-07-01"),
        ("xpt", "DDMMYYP10.", DAYS, "2018-07-01"),
        ("xpt", "WORDDATE18.", DAYS, "2018-07-01"),
        ("xpt", "MONYY7.", DAYS, "2018-07-01"),
        ("xpt", "DATEAMPM22.", DAYS * 86_400 + 60, "2018-07-01 00:01"),
        ("xpt", "DTDATE9.", DAYS * 86_400, "2018-07-01"),
        ("sav", "MOYR8", SPSS_SECONDS, "2018-07-01"),
        ("sav", "DATETIME20", SPSS_SECONDS + 3600, "2018-07-01 01:00"),
    ],
)
def test_a_date_is_known_by_its_display_format(tmp_path, suffix, display, stored, expected):
    assert written(tmp_path, suffix, [stored, np.nan, stored], display).tolist()[:2] == [pd.Timestamp(expected), pd.NaT]


@pytest.mark.parametrize(("suffix", "display"), [("dta", "%9.0g"), ("dta", "%ty"), ("xpt", "DTYPE8."), ("sav", "DOT8")])
def test_other_formats_leave_numbers_alone(tmp_path, suffix, display):
    assert written(tmp_path, suffix, [2018, 2019], display).tolist() == [2018, 2019]


@pytest.mark.parametrize("declared", [SPSS_SECONDS - 86_400, {"lo": -1e300, "hi": SPSS_SECONDS - 1.0}])
def test_a_date_that_spss_declares_missing_is_missing(tmp_path, declared):
    declared = declared if isinstance(declared, dict) else float(declared)
    dates = written(tmp_path, "sav", [SPSS_SECONDS, SPSS_SECONDS - 86_400], "EDATE10", missing_ranges={"x": [declared]})
    assert dates.tolist() == [pd.Timestamp("2018-07-01"), pd.NaT]
