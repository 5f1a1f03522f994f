"""The docs' examples, the layers, and the wheel."""

import ast
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from diabcore.cli import main
from diabcore.paths import DASHBOARD as ROOT

LAYERS = ["data", "models", "evaluation", "study", "figures", "export", "ui", "cli", "__main__"]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_python_examples_run(in_scratch, capsys):
    names = {}
    for name in ("api", "methods-fcp", "methods-imputation"):
        for block in blocks(ROOT / "docs" / f"{name}.md", "python"):
            exec(block, names)
    assert names["logistic"].auc.low > 0.5
    assert "p_adjusted" in capsys.readouterr().out


def test_the_command_line_examples_run(in_scratch):
    (block,) = blocks(ROOT / "docs/api.md", "sh")
    assert [main(shlex.split(line)[1:]) for line in block.splitlines()] == [0, 0, 0]
    assert "fcp_index" in (in_scratch / "scored.csv").read_text()


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", path.read_text(encoding="utf-8")):
        assert (path.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (path.parent / target).read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor


def test_each_layer_imports_only_from_those_before_it():
    def rank(name):
        return LAYERS.index(name) if name in LAYERS else -1

    for path in (ROOT / "diabcore").rglob("*.py"):
        layer = path.relative_to(ROOT / "diabcore").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package, _, rest = (getattr(node, "module", None) or node.names[0].name).partition(".")
                assert package != "streamlit" or layer == "ui", path
                assert package != "diabcore" or rank(rest.partition(".")[0]) <= rank(layer), (path, rest)


def test_a_wheel_carries_a_working_dashboard(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    script = """
from streamlit.testing.v1 import AppTest
from diabcore.paths import DASHBOARD
at = AppTest.from_string(f"import runpy; runpy.run_path({str(DASHBOARD / 'app.py')!r})['main']()").run(timeout=120)
print(DASHBOARD, at.sidebar.metric[0].value, len(at.exception), (DASHBOARD / ".streamlit/config.toml").exists())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == [str(tmp_path / "diabcore/dashboard"), "831", "0", "True"]
