"""Whatever the table, every page and command works or names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from diabcore.clinic.batch import read_batch
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import open_model
from diabcore.clinic.scoring import scored_file
from diabcore.errors import InputError
from diabcore.views.report.bundle import bundle
from pages.shell import jobs
from tests.cohorts import analysis_of, clinic

NAMES = [
    "",
    "x",
    "x",
    "<b>a</b>",
    "=1+1",
    "年齢",
    "a*b_c [1]",
    "+hba1c",
    "risk",
    "index",
    "\\",
    "$a$ %{y}",
    "hba1c",
    "sex",
]
COLUMNS = {
    "noise": lambda rng, y: rng.normal(size=len(y)),
    "signal": lambda rng, y: (y + rng.normal(size=len(y))).round(1),
    "tiny": lambda rng, y: (y + rng.normal(size=len(y))) * 1e-9,
    "huge": lambda rng, y: (y + rng.normal(size=len(y))) * 1e13,
    "constant": lambda rng, y: np.ones(len(y)),
    "blank": lambda rng, y: np.full(len(y), np.nan),
    "infinite": lambda rng, y: np.where(rng.random(len(y)) < 0.1, np.inf, y + rng.normal(size=len(y))),
    "one odd value": lambda rng, y: np.arange(len(y)) == 0,
    "blank for events": lambda rng, y: np.where(y, np.nan, rng.normal(size=len(y))),
    "separating": lambda rng, y: np.where(y & (rng.random(len(y)) < 0.4), "rare", "usual"),
    "markup": lambda rng, y: np.array(["<15.75", "<= 6", "=A1", "<b>", "是", "a\\"])[
        rng.integers(0, 4, len(y)) + 2 * y
    ],
}
PAGES = ["data", "cohort", "tree", "models", "fuzzy", "patient", "report"]


def table(rows, columns, rate=0.4, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < rate).astype(int)
    frame = pd.DataFrame({place: COLUMNS[kind](rng, y) for place, (_, kind) in enumerate(columns)})
    return frame.set_axis([name for name, _ in columns], axis=1).assign(retinopathy=np.where(y, "Yes", "No"))


@settings(max_examples=25)
@example(rows=150, columns=[("marker", "signal"), ("=1+1", "markup"), ("x", "blank"), ("x", "tiny")], rate=0.4, seed=0)
@example(rows=60, columns=[("marker", "signal"), ("年齢", "separating"), ("risk", "infinite")], rate=0.4, seed=1)
@given(
    rows=st.sampled_from([30, 60, 150, 150, 1]),
    columns=st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(list(COLUMNS))), min_size=1, max_size=5),
    rate=st.sampled_from([0.4, 0.4, 0.15, 0]),
    seed=st.integers(0, 99),
)
def test_running_and_scoring_work_or_are_refused_in_words(rows, columns, rate, seed):
    analysis = analysis_of(table(rows, columns, rate, seed))
    try:
        files = bundle(analysis).get()
    except InputError as refusal:
        assert str(refusal).endswith((".", "?"))
        assert ("marker", "signal") not in columns, "a usable cohort was refused"
        return
    file = open_model(files["model.json"])
    scored = scored_file(file, read_batch(file, analysis.source)).frame
    low = scored.filter(regex="^(new_)*risk_low").iloc[:, -1].dropna()
    assert len(low) and low.between(0, 1).all()


@pytest.mark.parametrize(
    "frame",
    [
        table(120, list(zip(NAMES, COLUMNS, strict=False))),
        table(30, [(f"v{i}", "noise") for i in range(40)]),
        table(60, [("x", "noise"), ("y", "one odd value")]),
    ],
    ids=["every oddity", "more columns than rows", "nothing to learn"],
)
def test_every_page_gives_a_result(app, frame):
    first = app("data", analysis_of(frame))
    model_file(first.session_state.tab.analysis).get()  # the Patient page does not wait for its validation
    for page in PAGES:
        at = app(page, like=first)
        assert not at.exception, page
        assert not at.main.error, page
        assert any(str(button.key).startswith("download ") for button in at.button), f"{page} has no result to offer"


def test_a_change_of_data_in_the_middle_of_a_job_shows_nothing_old(app, monkeypatch, clinic_analysis):

    with monkeypatch.context() as hurried:
        hurried.setattr(jobs, "PATIENCE", 0)
        at = app("report", analysis_of(clinic(700, seed=8)))
    assert at.get("progress")
    at.session_state.tab.propose(clinic_analysis)
    shown = " ".join(str(block.proto.json) for block in at.run().get("bidi_component"))
    assert ("of 900 patients" in shown, "of 700 patients" in shown) == (True, False)
