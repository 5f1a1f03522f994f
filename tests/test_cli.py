import socket
import subprocess
import sys

import pandas as pd
import pytest

from diabcore.cli import main
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import open_model
from diabcore.study.study_file import open_study, reopen
from diabcore.workers import WORKER_ENVIRONMENT
from tests.cohorts import as_source, clinic

FRAME = clinic(250)
REPEATABLE = ("report.html", "model.json", "study.json")  # a workbook records when it was made


def diabcore(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "clinic.csv").write_bytes(as_source(FRAME).content)
    assert diabcore("run", folder / "clinic.csv", "--outcome", "retinopathy", "--out", folder / "first") == 0
    return folder


def contents(folder):
    return {name: (folder / name).read_bytes() for name in REPEATABLE}


def test_a_rerun_from_the_study_file_is_identical(folder):
    assert (
        diabcore("run", folder / "clinic.csv", "--study", folder / "first/study.json", "--out", folder / "again") == 0
    )
    assert contents(folder / "again") == contents(folder / "first")


def test_a_dask_cluster_gives_identical_results(folder):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "env": WORKER_ENVIRONMENT}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        study = ("--study", folder / "first/study.json", "--dask", cluster.scheduler_address)
        assert diabcore("run", folder / "clinic.csv", *study, "--out", folder / "dask") == 0
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert contents(folder / "dask") == contents(folder / "first")


def test_the_command_line_has_the_pages_model(folder):
    analysis = reopen(open_study((folder / "first/study.json").read_bytes()), as_source(FRAME))
    assert open_model((folder / "first/model.json").read_bytes()) == model_file(analysis).get()


def test_score_adds_its_columns_to_the_files_own(folder):
    assert diabcore("score", folder / "first/model.json", folder / "clinic.csv", "--out", folder / "scored.csv") == 0
    scored = pd.read_csv(folder / "scored.csv")
    pd.testing.assert_frame_equal(scored[list(FRAME)], FRAME)
    assert list(scored)[len(FRAME.columns) :] == [
        "risk",
        "risk_low",
        "risk_high",
        "subgroup",
        "subgroup_rate",
        "fcp_index",
        "note",
    ]
    assert scored["risk"].mean() == pytest.approx((FRAME.retinopathy == "Yes").mean())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run clinic.csv --outcome stroke --out first", "stroke"),
        ("run clinic.csv --outcome smoking --out first", "event"),
        ("run absent.csv --outcome retinopathy --out first", "absent.csv: No such file"),
        ("run clinic.csv --study first/model.json --out first", "it is a model file"),
        ("run clinic.csv --study absent.json --out first", "absent.json: No such file"),
        ("run clinic.csv --outcome retinopathy --out clinic.csv", "is a file"),
        ("score first/model.json clinic.csv --out clinic.csv", "is also an input"),
        ("score first/study.json clinic.csv --out first/report.html", "it is a study file"),
        ("describe first/tables.xlsx --sheet absent", "absent"),
    ],
)
def test_a_failure_is_one_line_and_leaves_earlier_output_whole(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder)
    before = contents(folder / "first")
    assert diabcore(*arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(folder / "first") == before
    assert len(list((folder / "first").iterdir())) == 4


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert diabcore("--no-browser", "--port", taken.getsockname()[1]) == 1
    assert "Cannot listen on 127.0.0.1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import diabcore", {"pandas", "streamlit"}),
        ("import diabcore.views.report.bundle, diabcore.cli", {"streamlit"}),
        ("import pages.shell.frame, pages.data.outcomes", {"sklearn", "scipy", "statsmodels"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())
