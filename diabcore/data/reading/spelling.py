"""How people write blanks, units and yes or no."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

MISSING_MARKS = frozenset(
    {"?", "??", "/", "-", "--", "---", ".", "..", "...", "–", "—", "*", "\\n", "<na>", "nat"}
    | {"na", "n/a", "n.a.", "n.a", "nan", "null", "missing"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#getting_data"}
)
# In a column of categories, these are answers.
MISSING_WORDS = frozenset(
    {"unknown", "unk", "nk", "nd", "n.d.", "not done", "not known", "not recorded"}
    | {"inf", "-inf", "infinity", "-infinity"}
)

YES = frozenset(
    {"yes", "y", "true", "t", "1", "positive", "present", "checked"}
    | {"ja", "oui", "si", "sí", "sì", "sim", "tak", "evet", "да", "是", "有", "あり", "はい"}
)
NO = frozenset(
    {"no", "n", "false", "f", "0", "negative", "absent", "unchecked"}
    | {"nein", "nee", "nej", "non", "não", "nie", "hayır", "нет", "否", "無", "无", "なし", "いいえ"}
)
PLAIN_NO = NO - {"f"}  # F alone is more often female than false

UNIT = r"%|[a-zµμ]+/[a-zµμ][a-z0-9²^./]*|mm ?hg|kg|lbs?|[cm]?m|m?g|in|years?|yrs?|y|months?|weeks?|days?"
# A number, date or time, in any of the usual spellings.
FIGURES = rf"[<>≤≥=( +−–-]*[.,]?\d[\d.,/:'’tz +-]*(?:e[+-]?\d+)?\)? ?(?:{UNIT})?"


def tidy(texts: pd.Series) -> pd.Series:
    """One form of each accent, no invisible characters, and single spaces between words only."""
    return _mend(texts, texts.str.contains(r"[^ -~]|  ").to_numpy(), _tidy_one).str.strip()


def fold(texts: pd.Series) -> pd.Series:
    """For comparing: lower case, with full-width letters and the digits of other scripts made plain."""
    return _mend(texts, (~texts.str.isascii() & texts.notna()).to_numpy(), _fold_one).str.lower()


def _mend(texts: pd.Series, odd: np.ndarray, mend: Callable[[str], str]) -> pd.Series:
    """Python sees only the few texts that need it."""
    return texts.mask(odd, texts[odd].map(mend)) if odd.any() else texts


def _tidy_one(text: str) -> str:
    return " ".join(re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def _fold_one(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=[¹²³⁰-⁹])", "^", text)  # or a footnote's mark would become a digit
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))
