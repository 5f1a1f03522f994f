import os
import re
import subprocess
import sys

import pytest

from diabcore.paths import DASHBOARD
from diabcore.views.font import embedded_faces


def test_western_text_gets_only_the_small_part_of_the_font():
    assert len(embedded_faces("Âge ≤ 50 µmol – 糖尿病")) < 25_000 < len(embedded_faces("Białko"))


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="Graphviz draws in Arial there")
def test_graphviz_draws_in_the_shipped_font_and_prints_nothing():
    script = """
import os, sys
from diabcore.views.tree.drawing import render
sys.stdout.buffer.write(render('graph { a [fontname=Arial, label=<age <b>Жир</b>>] }', "pdf"))
assert os.environ["FONTCONFIG_FILE"] == "none.conf" and "XDG_DATA_HOME" not in os.environ
"""
    environment = {**os.environ, "FONTCONFIG_FILE": "none.conf"}
    environment.pop("XDG_DATA_HOME", None)
    done = subprocess.run([sys.executable, "-c", script], cwd=DASHBOARD, env=environment, capture_output=True)
    assert done.stderr == b""
    assert set(re.findall(rb"/BaseFont /\w+\+([\w-]+)", done.stdout)) <= {b"Arimo", b"Arimo-Regular", b"Arimo-Bold"}
    assert b"+Arimo-Bold" in done.stdout
