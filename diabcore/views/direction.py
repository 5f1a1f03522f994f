"""Names in right-to-left scripts, inside sentences that run from left to right."""

import re

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_NAME = re.compile(f"[{_LETTERS}](?:[-_'\" 0-9\u200c\u200d]{{0,12}}[{_LETTERS}])*")
_CONTROLS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def in_order(text: str) -> str:
    """For display alone. Left-to-right marks fence each such name, which would turn `name ≤ 50` into `50 ≥ name`."""
    return text if text.isascii() else _NAME.sub("\u200e\\g<0>\u200e", _CONTROLS.sub("", text))
