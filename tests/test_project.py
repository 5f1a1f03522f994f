"""The docs' examples, the layers, and the wheel."""

import ast
import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from importlib.util import resolve_name

import pytest

import diabcore
from diabcore.cli import main
from diabcore.paths import DASHBOARD as ROOT

LAYERS = [  # whatever else lies directly in diabcore/ or diabcore/data/ comes before them all
    *(f"diabcore.data.{name}" for name in ("reading", "meaning", "cohort", "missing", "simulation")),
    *(f"diabcore.{name}" for name in ("models", "evaluation", "study", "clinic", "views")),
    "pages",
    "app",
    "diabcore.cli",
    "diabcore.__main__",
]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in [ROOT / "app.py", *(ROOT / "diabcore").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]
}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets/samples", tmp_path / "assets/samples")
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
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings], anchor


@pytest.mark.parametrize("name", diabcore.__all__)
def test_a_public_name_explains_its_parameters_and_its_example_runs(name, in_scratch):
    public = getattr(diabcore, name)
    text = inspect.getdoc(public)
    explained = text.partition("Parameters\n---")[2].partition("Examples\n---")[0]
    parameters = ["message"] if public is diabcore.InputError else inspect.signature(public).parameters
    assert [each for each in parameters if not re.search(rf"\b{each}\b", explained)] == []
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    assert result.attempted and not result.failed


def imports(module, tree):
    """The full name of all that a module imports. A public name counts as its home."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                is_public = source == "diabcore" and alias.name in diabcore.__all__
                yield getattr(diabcore, alias.name).__module__ if is_public else f"{source}.{alias.name}"


def rank(name):
    if name == "diabcore":  # the bare package reaches every public name
        return LAYERS.index("diabcore.views")
    return next((place for place, layer in enumerate(LAYERS) if f"{name}.".startswith(f"{layer}.")), -1)


def forbidden_imports(module, tree):
    has_streamlit = module.partition(".")[0] in ("pages", "app")
    return [
        name
        for name in imports(module, tree)
        if rank(name) > rank(module) or (name.partition(".")[0] == "streamlit" and not has_streamlit)
    ]


def test_each_layer_imports_only_from_those_before_it():
    assert {module: found for module, tree in SOURCES.items() if (found := forbidden_imports(module, tree))} == {}


@pytest.mark.parametrize(
    "line",
    [
        "from diabcore import views",
        "from diabcore import validate",
        "import os, diabcore.models.terms",
        "import diabcore as dc",
        "from diabcore.data import cohort",
        "from ..meaning import vocabulary",
        "from pages.shell import state",
        "def late(): import streamlit as st",
    ],
)
def test_a_forbidden_import_is_seen_however_it_is_written(line):
    assert forbidden_imports("diabcore.data.reading.table", ast.parse(line))


def test_nothing_outside_the_models_reads_a_coefficient():
    readers = [
        module
        for module, tree in SOURCES.items()
        if any(isinstance(node, ast.Attribute) and node.attr == "coefficients" for node in ast.walk(tree))
    ]
    assert readers
    assert [module for module in readers if not module.startswith("diabcore.models.")] == []


def test_a_type_name_means_one_thing():
    names = Counter()
    for node in (node for tree in SOURCES.values() for node in tree.body):
        if isinstance(node, ast.ClassDef):
            names[node.name] += 1
        elif isinstance(node, ast.Assign):  # an alias
            names.update(re.findall(r"^(?:[A-Z][a-z]+)+$", ast.unparse(node.targets[0])))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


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
    assert printed.split() == [str(tmp_path / "diabcore/dashboard"), "978", "0", "True"]
