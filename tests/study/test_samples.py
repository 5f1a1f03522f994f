import io

import numpy as np
import pandas as pd
import pytest

from diabcore.data.simulation import simulated_clinic
from diabcore.study.analysis import open_sample
from diabcore.study.samples import samples
from diabcore.study.trees import fitted_tree


@pytest.mark.parametrize(
    ("key", "patients", "events", "design"),
    [("heart", 831, 181, "present"), ("screening", 5014, 994, "present"), ("retinopathy", 669, 278, "follow-up")],
)
def test_real_samples_have_their_known_counts(key, patients, events, design):
    analysis = open_sample(key)
    cohort = analysis.cohort(analysis.targets[0]).get()
    assert (len(cohort.y), cohort.events, cohort.design) == (patients, events, design)


@pytest.mark.parametrize("key", samples())
def test_every_target_builds_and_the_example_patient_fits_it(key):
    analysis, example = open_sample(key), samples()[key].example
    assert not analysis.described.get().questions
    for target in analysis.targets:
        for name, column in analysis.cohort(target).get().X.items():
            value = example[name]
            assert value in set(column) if isinstance(value, str) else column.min() < value < column.max()


def test_the_old_assay_is_not_taken_for_hba1c():
    assert open_sample("retinopathy").described.get().variables["ghb"].concept is None


def test_the_simulated_file_is_what_the_generator_makes():
    made = io.StringIO(simulated_clinic().frame.to_csv(index=False))
    shipped = io.BytesIO(samples()["simulated"].source().content)
    pd.testing.assert_frame_equal(pd.read_csv(shipped), pd.read_csv(made))


def test_the_default_sample_is_prospective_and_each_complication_censors_the_other():
    analysis = open_sample()
    follow_ups = {target.outcome: analysis.cohort(target).get().truth for target in analysis.targets}
    counts = {name: np.bincount(each.status, minlength=3).tolist() for name, each in follow_ups.items()}
    assert counts == {"Retinopathy": [697, 281, 0], "Macrovascular disease": [897, 81, 0]}
    assert {"hba1c", "duration"} <= set(fitted_tree(analysis, analysis.first_usable()).get().tree_.split_columns)
