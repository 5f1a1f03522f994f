import os
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from diabcore.cli import main
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import open_model
from diabcore.clinic.published import built_in
from diabcore.study.study_file import open_study, reopen
from diabcore.terminal import libraries_silenced
from diabcore.views.report.bundle import FILE_NAMES
from diabcore.workers import WORKER_ENVIRONMENT, WorkerLost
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
    assert scored["risk"].mean() == pytest.approx((FRAME.retinopathy == "Yes").mean(), abs=0.005)


def test_recode_is_scored_by_name_and_an_existing_file_keeps_its_mode(tmp_path):
    pd.DataFrame([built_in("recode").example | {"sex": "F", "statin": 1}]).to_csv(tmp_path / "in.csv", index=False)
    (out := tmp_path / "scored.xlsx").touch(0o600)
    mode = out.stat().st_mode
    assert diabcore("score", "recode", tmp_path / "in.csv", "--out", out) == 0
    assert pd.read_excel(out, engine="calamine").filter(like="risk_").count().sum() == 6
    assert out.stat().st_mode == mode


def test_validate_writes_a_report_and_a_model_at_the_new_event_rate(folder, capsys):
    other = clinic(400, seed=2, shift=1).rename(columns={"retinopathy": "eyes"})
    (folder / "other.csv").write_bytes(as_source(other).content)
    words = ("validate", folder / "first/model.json", folder / "other.csv", "--out", folder / "checked")
    assert diabcore(*words) == 1
    assert "Answer with --outcome." in capsys.readouterr().err
    assert diabcore(*words, "--outcome", "eyes", "--slope") == 0
    assert f"400 patients, {(other.eyes == 'Yes').sum()} with the outcome" in capsys.readouterr().out
    assert "Case mix" in (folder / "checked/report.html").read_text(encoding="utf-8")
    model = open_model((folder / "checked/model.json").read_bytes()).targets[0]
    assert model.equation.risk(other).mean() == pytest.approx((other.eyes == "Yes").mean())


def test_run_says_whom_it_analyses_and_stops_on_each_open_question(tmp_path, capsys, monkeypatch):
    def lost(*_):
        raise WorkerLost

    monkeypatch.setattr("diabcore.views.report.bundle.bundle", lost)
    rng = np.random.default_rng(0)
    frame = FRAME.assign(retinopathy=rng.choice(3, 250, p=[0.6, 0.3, 0.1]), t=rng.integers(1, 120, 250))
    (tmp_path / "in.csv").write_bytes(as_source(frame).content)
    words = ["run", tmp_path / "in.csv", "--outcome", "retinopathy", "--time", "t", "--out", tmp_path / "out"]
    for option, answer in (("--time-unit", "months"), ("--event", "1"), ("--competing", "2")):
        assert diabcore(*words) == 1
        assert option in capsys.readouterr().err
        words += [option, answer]
    assert diabcore(*words, "--horizons", "5", "--exclude", "sbp") == 1
    said, had = capsys.readouterr(), frame.retinopathy == 1
    assert f"250 patients, {had.sum()} with the outcome ({(had & (frame.t <= 60)).sum()} within 5 years)" in said.out
    assert "Left out “sbp”" in said.out and "Left out “patient_id”" in said.out
    assert "fault in diabcore" not in said.err and not (tmp_path / "out").exists()


def test_what_a_c_library_writes_to_stderr_is_not_shown(capfd):
    with libraries_silenced():
        os.write(2, b"Fontconfig error")
    os.write(2, b"ours")
    assert capfd.readouterr().err == "ours"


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
        ("run clinic.csv --outcome retinopathy --exclude weight --out first", "no column “weight”"),
        ("run clinic.csv --study first/study.json --stepwise --out first", "--stepwise goes with --outcome"),
        ("run absent.csv --outcome retinopathy --out clinic.csv/a/b", "is a file"),
        ("score recode clinic.csv --out first/tables.xlsx", "--column NAME=COL"),
        ("score recode clinic.csv --everyone black=Perhaps --out scored.csv", "cannot be “Perhaps”"),
        ("score first/model.json clinic.csv --out scored.sav", "cannot be saved as .sav"),
        ("validate first/model.json clinic.csv --out first", "is also an input"),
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
    assert len(list((folder / "first").iterdir())) == len(FILE_NAMES)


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
