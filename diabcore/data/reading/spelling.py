"""How people write blanks, units and yes or no. The patterns suit both `re` and Arrow."""

import pandas as pd

MISSING_MARKS = frozenset(
    {"?", "??", "/", "-", "--", "---", ".", "..", "...", "–", "—", "*", "\\n", "<na>", "nat"}
    | {"na", "n/a", "n.a.", "n.a", "nan", "null", "missing"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)
# In a column of categories, these are answers.
MISSING_WORDS = frozenset({"unknown", "unk", "nk", "nd", "n.d.", "not done", "not known", "not recorded"})

YES = frozenset({"yes", "y", "true", "t", "1", "ja", "oui", "si", "sí", "sì", "sim", "positive", "present"})
NO = frozenset({"no", "n", "false", "f", "0", "nein", "nee", "non", "não", "negative", "absent"})

UNIT = r"%|[a-zµμ]+/[a-zµμ][a-z0-9²^./]*|mm ?hg|kg|lbs?|[cm]?m|m?g|in|years?|yrs?|y|months?|weeks?|days?"
# A number, date or time, in any of the usual spellings.
FIGURES = rf"[<>≤≥=(+−-]* ?[.,]?\d[\d.,/:'tz +-]*(?:e[+-]?\d+)?\)? ?(?:{UNIT})?"


def tidy(texts: pd.Series) -> pd.Series:
    """One form of each accent, no invisible characters, and single spaces between words only."""
    texts = texts.str.normalize("NFC").str.replace("[\x00\u200b\ufeff]", "", regex=True)
    texts = texts.str.replace("[\\s\u00a0\u2009\u202f\u3000]+", " ", regex=True)
    return texts.str.strip()


def fold(texts: pd.Series) -> pd.Series:
    """For comparing: lower case, with full-width letters and digits made plain."""
    return texts.str.normalize("NFKC").str.lower()
