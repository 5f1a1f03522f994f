"""Cuts Arimo down to the files in this folder: `python -m assets.fonts.derive FOLDER`.

FOLDER holds Arimo 1.33, as in Debian's fonts-croscore. Needs `pip install fonttools brotli`.
"""

import json
import sys
from pathlib import Path

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

from diabcore.views.font import FOLDER, PARTS, WEIGHTS


def cut(source: Path, ranges: list[range]) -> TTFont:
    """Without kerning, so that a line is as wide as the sum of its letters."""
    font = TTFont(source, recalcTimestamp=False)
    subsetter = Subsetter(Options(hinting=False, layout_features=[], notdef_outline=True, name_IDs=[0, 1, 2, 4, 6, 14]))
    subsetter.populate(unicodes=[code for codes in ranges for code in codes])
    subsetter.subset(font)
    return font


def main(sources: Path) -> None:
    widths: dict[str, float] = {}
    for weight in WEIGHTS:
        source = sources / f"Arimo-{weight}.ttf"
        whole = cut(source, [codes for ranges in PARTS.values() for codes in ranges])
        whole.save(FOLDER / source.name)
        for code, glyph in whole.getBestCmap().items():
            ems = round(whole["hmtx"][glyph][0] / whole["head"].unitsPerEm, 3)
            widths[chr(code)] = max(ems, widths.get(chr(code), 0))
        for part, ranges in PARTS.items():
            font = cut(source, ranges)
            font.flavor = "woff2"
            font.save(FOLDER / f"Arimo-{weight}-{part}.woff2")
    (FOLDER / "widths.json").write_text(json.dumps(widths, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
