"""Gives a column its type. Clean numbers and dates go through Arrow; all else is done per distinct value."""

import re
from copy import deepcopy

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from diabcore.data.reading import limits
from diabcore.data.reading.cells import Declared
from diabcore.data.reading.codes import ask_about_codes
from diabcore.data.reading.dates import from_day_numbers, iso_dates, looks_like_date, parse_dates
from diabcore.data.reading.findings import Findings, Topic, examples, found
from diabcore.data.reading.levels import merge_spellings, natural_order
from diabcore.data.reading.numbers import is_bound, note_decimal_commas, other_units, parse_numbers
from diabcore.data.reading.options import ColumnOptions
from diabcore.data.reading.spelling import FIGURES, MISSING_MARKS, MISSING_WORDS, fold, tidy
from diabcore.errors import InputError
from diabcore.formatting import exact, plural

_DATE_NAME = re.compile(r"dat[eau]|dob|birth|visit|fecha|onset|contact|(?:^|_)dt(?:_|$)", re.IGNORECASE)
_LARGEST = 1e15  # longer numbers are identifiers, whose last digits a float would lose
_STRAY_SHARE = 0.05  # more unreadable cells than this are asked about
_LETTERED_CODE = r"[A-Z]\d{2,3}(?:\.?\d+)?"
_KEEP_MISSING = {"Keep as values": {"keep_missing_codes": True}}


class ColumnReader:
    def __init__(self, name: str, options: ColumnOptions, declared: Declared, file_mark: str | None) -> None:
        self.options, self.declared, self.file_mark = options, declared, file_mark
        self.findings = Findings(name)
        self.coded = 0  # cells that hold one of the user's codes for missing

    def read(self, cells: pd.Series) -> pd.Series:
        """`cells` is indexed by row number, and so is the result."""
        column = self._typed(cells)
        if column.dtype.kind == "M":
            column = self._without_named_codes(column)
        if self.options.missing:
            text = f"{plural(self.coded, 'cell')} with a code for missing left blank."
            text = text if self.coded else "No cell holds any of the codes that were named for missing."
            self.findings.note(text, {"Clear the codes": {"missing": ()}}, f"Codes: {examples(self.options.missing)}.")
        keeps_codes = self.options.keep_codes or self.options.keep_missing_codes
        is_read = all(question.topic for question in self.findings.questions)
        if column.dtype.kind in "fM" and is_read and not keeps_codes:
            ask_about_codes(column, self.options, self.findings)
        return column

    def _typed(self, cells: pd.Series) -> pd.Series:
        cells = self._without_declared_missing(cells)
        kind = self.options.kind
        if cells.dtype.kind == "M" and kind in (None, "date"):
            return cells.dt.tz_localize(None).astype("datetime64[us]")
        if self._uses_labels(cells):
            return self._from_text(self._labelled(cells), labelled=True)
        if kind in (None, "number", "date") and (numbers := self._clean_numbers(cells)) is not None:
            return self._numbers_or_dates(numbers)
        if kind in (None, "date") and (dates := iso_dates(cells)) is not None:
            return dates
        return self._from_text(cells)

    def _without_declared_missing(self, cells: pd.Series) -> pd.Series:
        if self.options.keep_missing_codes or not self.declared.missing_ranges:
            return cells
        coded = np.any([cells.between(low, high) for low, high in self.declared.missing_ranges], axis=0)
        if not coded.any():
            return cells
        text = f"{plural(coded.sum(), 'value')} that the file declares missing left blank."
        self.findings.note(text, _KEEP_MISSING, found(map(_spell, cells[coded].unique())))
        return cells.mask(coded)

    def _uses_labels(self, cells: pd.Series) -> bool:
        labels, options = self.declared.value_labels, self.options
        if not labels or options.keep_codes or options.kind in ("number", "date"):
            return False
        present = pd.Series(cells.dropna().unique())
        present = present[~present.isin(self._missing_numbers())]
        named = present[present.isin(list(labels))].tolist()
        if options.kind or 2 * len(named) >= len(present) or cells.dtype.kind not in "fiu":
            return bool(named)
        if named:
            self.findings.ask(
                f"Among its numbers, {examples(f'{_spell(code)} = {labels[code]}' for code in named)} "
                "has a label. Does that mark a missing value?",
                {
                    "Yes, missing": {"missing": (*options.missing, *map(_spell, named))},
                    "No, a real value": {"keep_codes": True},
                },
            )
        return False

    def _labelled(self, cells: pd.Series) -> pd.Series:
        labels = self.declared.value_labels
        if any(code != label for code, label in labels.items()):
            self.findings.note("Codes are shown by the file's labels.", {"Keep codes": {"keep_codes": True}})
        cells = self._without_cells(cells, cells.isin(self._missing_numbers()))
        return cells.map({code: labels.get(code) or _spell(code) for code in cells.dropna().unique()})

    def _clean_numbers(self, cells: pd.Series) -> pd.Series | None:
        """The column, if every cell is a plain number, blank or NA."""
        if cells.dtype.kind in "fiu":
            # Through text, so that 7.1 in single precision does not become 7.099999904.
            numbers = (cells.astype("str") if cells.dtype == "float32" else cells).astype(float)
            return None if (numbers.abs() >= _LARGEST).any() else numbers
        if cells.dtype != "str":
            return None
        texts, mark = pa.array(cells), self.options.decimal or self.file_mark
        # The first rows go ahead, since a cast that fails still reads the whole column.
        parsed = None if _cast(texts[:100], mark) is None else _cast(texts, mark)
        if parsed is None or (not self.options.kind and _has_padded_codes(texts)):
            return None
        if parsed.null_count and _any(pc.equal(texts, "NA")):
            if self.options.keep_missing_codes:
                return None
            self.findings.note("“NA” was read as missing.", _KEEP_MISSING)
        if mark == "," and cells.str.contains(",", regex=False).any():
            note_decimal_commas(self.findings)
        return pd.Series(parsed.to_numpy(zero_copy_only=False), index=cells.index)

    def _missing_numbers(self) -> list[float]:
        """The user's codes, read as the file's cells are. The page saves them with a decimal point."""
        if not self.options.missing:
            return []
        codes = tidy(pd.Series(self.options.missing, dtype="str"))
        plain = pd.to_numeric(codes, errors="coerce")
        as_cells = parse_numbers(codes, pd.Series(1, codes.index), self.options, self.file_mark, Findings(""))
        return plain.fillna(as_cells.mask(is_bound(codes))).dropna().tolist()

    def _without_named_codes(self, column: pd.Series) -> pd.Series:
        if not self.options.missing:
            return column
        if column.dtype == float:
            return self._without_cells(column, column.isin(self._missing_numbers()))
        days = parse_dates(tidy(pd.Series(self.options.missing, dtype="str")), self.options, Findings(""))
        return self._without_cells(column, column.dt.normalize().isin(days.dropna()))

    def _without_cells(self, column: pd.Series, coded: pd.Series) -> pd.Series:
        self.coded += int(coded.sum())
        return column.mask(coded)

    def _numbers_or_dates(self, numbers: pd.Series) -> pd.Series:
        numbers = self._without_named_codes(numbers)
        if self.options.kind == "date":
            dates = from_day_numbers(numbers)
            if lost := numbers.count() - dates.count():
                text = f"{plural(lost, 'number')} could not be a date, and became missing."
                self.findings.note(text, {"Read as numbers": {"kind": "number"}})
            return dates
        if not self.options.kind and _DATE_NAME.search(self.findings.column) and numbers.count():
            middle = numbers.quantile([0.5], interpolation="lower")
            date = from_day_numbers(middle).item()
            # Counts from 1960, as SAS and Stata keep them, are lower than this.
            if middle.item() > 30_000 and pd.notna(date):
                self.findings.ask(
                    "Are its numbers dates?",
                    {"Yes, dates": {"kind": "date"}, "No, numbers": {"kind": "number"}},
                    f"{exact(middle.item())} would be {date:%d %B %Y}.",
                )
        return numbers

    def _from_text(self, cells: pd.Series, labelled: bool = False) -> pd.Series:
        codes, distinct = pd.factorize(cells)
        texts = pd.Series(distinct if distinct.dtype == "str" else map(_spell, distinct), dtype="str")
        texts = tidy(texts).str.replace(r'^"(.*)"$', r"\1", regex=True)
        counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(texts)))
        if self.options.missing:
            coded = fold(texts).isin(fold(tidy(pd.Series(self.options.missing, dtype="str"))))
            self.coded += counts[coded].sum()
            texts = texts[~coded]
        texts = texts[texts != ""]
        marks = MISSING_MARKS - {"-"} if texts.str.fullmatch(r"\++").any() else MISSING_MARKS
        texts = self._without(marks, texts, counts, self.findings)

        values = None if labelled else self._measurements(texts, counts, cells.index, codes)
        if values is None:
            values = self._levels(texts, counts[texts.index], labelled)
        column = pd.Series(values.reindex(counts.index).array.take(codes, allow_fill=True), cells.index)
        return self._numbers_or_dates(column) if column.dtype == float else column

    def _without(self, marks: frozenset[str], texts: pd.Series, counts: pd.Series, findings: Findings) -> pd.Series:
        marked = fold(texts).isin(marks)
        if self.options.keep_missing_codes or not marked.any():
            return texts
        total = plural(counts[texts.index][marked].sum(), "cell")
        findings.note(f"{total} with {examples(texts[marked].unique())} read as missing.", _KEEP_MISSING)
        return texts[~marked]

    def _measurements(self, texts: pd.Series, counts: pd.Series, rows: pd.Index, codes: np.ndarray) -> pd.Series | None:
        """The distinct texts as numbers or dates, or None if they are neither."""
        kind = self.options.kind
        if kind not in (None, "number", "date"):
            return None
        some = texts.head(limits.LEVELS)
        if not kind and len(some) and not _has_figures(some):
            return None
        trial = deepcopy(self.findings)  # kept only if they do turn out to be numbers or dates
        texts = self._without(MISSING_WORDS, texts, counts, trial)
        counts = counts[texts.index]
        if not kind and self.options.keep_missing_codes and fold(texts).isin(MISSING_MARKS | MISSING_WORDS).any():
            return None
        if kind != "number" and _are_dates(texts, counts, least_share=0 if kind else 0.5):
            noun, values = "date", parse_dates(texts, self.options, trial)
        else:
            noun, values = "number", parse_numbers(texts, counts, self.options, self.file_mark, trial)
            if not kind and _are_codes(texts, values):
                return None
        unread, total = values.isna(), max(counts.sum(), 1)
        if not kind and counts[unread].sum() > total / 2:
            return None

        def cells_of(chosen: pd.Series) -> np.ndarray:
            return np.flatnonzero(np.isin(codes, chosen.index))

        def leave_blank(chosen: pd.Series, fault: str, must_ask: bool = False, topic: Topic = "") -> None:
            places = cells_of(chosen)
            trial.unreadable = places if trial.unreadable is None else np.union1d(trial.unreadable, places)
            text, example = f"{plural(len(places), 'cell')} {fault}.", found(chosen, rows[places[0]])
            as_text = {"Read as categories": {"kind": "category"}, "Read as text": {"kind": "text"}}
            if kind or (len(places) <= _STRAY_SHARE * total and not must_ask):
                trial.note(f"{text} Left blank.", as_text, example, topic)
            else:
                answers = {"Leave them blank": {"kind": noun}, **as_text}
                trial.ask(f"{text} What should be done?", answers, example, topic)

        if unread.any():
            # V58 among 250.01 and 401 is no slip: it shows that they are all codes.
            leave_blank(texts[unread], f"cannot be read as a {noun}", texts[unread].str.fullmatch(_LETTERED_CODE).any())
        if noun == "number":
            if self.options.detection_limits == "missing":
                values = values.mask(is_bound(texts))
            units = other_units(texts[values.notna()], counts[values.notna()], trial)
            for unit, typed in units.groupby(units):
                places = cells_of(typed)
                trial.other_units[unit] = pd.Series(values[codes[places]].to_numpy(), places)
            # A percent sign is often typed on some cells only.
            foreign = units.index if trial.unit else units.index[units != "%"]
            if len(foreign):
                leave_blank(texts[foreign], "had a unit that the rest do not", topic="units")
                values = values.mask(values.index.isin(foreign))
            if not trial.unit and (units == "%").any():
                text = f"The percent sign was taken off {plural(len(trial.other_units['%']), 'value')}."
                trial.note(text, {"Read as categories": {"kind": "category"}}, topic="units")
        self.findings = trial
        return values

    def _levels(self, texts: pd.Series, counts: pd.Series, labelled: bool) -> pd.Series:
        kind, distinct = self.options.kind, texts.nunique()
        mostly_unique = distinct > max(20, counts.sum() / 2) and not labelled
        if kind == "text" or (not kind and (mostly_unique or distinct > limits.LEVELS)):
            return texts
        if distinct > limits.LEVELS:
            raise InputError(
                f"“{self.findings.column}” has {distinct:,} different values; a category may have "
                f"{limits.LEVELS:,} at most."
            )
        if not self.options.keep_spellings and not labelled:
            texts = merge_spellings(texts, counts, self.findings)
        present = set(texts)
        in_file = self.declared.value_labels.values() if labelled else ()
        order = dict.fromkeys([*self.options.levels, *in_file, *sorted(present, key=natural_order)])
        ordered = kind == "ordinal" or (not kind and labelled and self.declared.ordinal)
        levels = pd.Index([level for level in order if level in present], dtype="str")
        return texts.astype(pd.CategoricalDtype(levels, ordered))


def _any(flags: pa.Array) -> bool:
    return bool(pc.any(flags).as_py())


def _cast(texts: pa.Array, mark: str | None) -> pa.Array | None:
    if mark == ",":
        if _any(pc.match_substring(texts, ".")):
            return None
        texts = pc.replace_substring(texts, ",", ".")
    blank = pc.or_(pc.equal(texts, ""), pc.equal(texts, "NA"))
    try:
        numbers = pc.cast(pc.if_else(blank, None, texts) if _any(blank) else texts, "double")
    except pa.ArrowInvalid:
        return None
    return None if _any(pc.invert(pc.less(pc.abs(numbers), _LARGEST))) else numbers


def _spell(value: object) -> str:
    return exact(value) if isinstance(value, float) and abs(value) < 1e12 else str(value).removesuffix(".0")


def _has_figures(texts: pd.Series) -> bool:
    has_digits = any(map(str.isdigit, "".join(texts.tolist())))  # settles most categories, and much sooner
    return has_digits and bool(fold(texts).str.fullmatch(FIGURES).any() or looks_like_date(texts).any())


def _are_dates(texts: pd.Series, counts: pd.Series, least_share: float) -> bool:
    others = texts[~texts.str.fullmatch(r"[<>]?\d*[.,]?\d*")]  # plain numbers, which are quickly ruled out
    return not others.empty and counts[others.index][looks_like_date(others)].sum() > least_share * counts.sum()


def _has_padded_codes(texts: pa.Array) -> bool:
    """`00123` is an identifier, and is not the same as `123`."""
    return _any(pc.match_substring_regex(texts.filter(pc.starts_with(texts, "0")), r"^0\d{3,}$"))


def _are_codes(texts: pd.Series, numbers: pd.Series) -> bool:
    """Identifiers, bands such as `<40` and `≥40`, or grades such as 1, 2, 3a."""
    plain = numbers[~is_bound(texts)].dropna()
    is_grade = len(plain) < len(texts) and plain.isin(range(6)).all()
    return bool(is_grade or _has_padded_codes(pa.array(texts)) or texts.str.fullmatch(r"\d{16,}").any())
