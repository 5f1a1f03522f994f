import json

import pytest

from diabcore.clinic.model_file import open_model
from diabcore.errors import InputError
from diabcore.study.study_file import open_study


def saved(format, version, **fields):
    return json.dumps({"format": f"diabcore-{format}", "version": version, **fields}, separators=",:").encode()


@pytest.mark.parametrize(
    ("open_", "content", "message"),
    [
        (open_model, lambda: saved("model", 1, targets=[]).replace(b"[]", b"[" + b"{}," * 3_000_000 + b"{}]"), "lists"),
        (open_model, lambda: saved("model", 1, targets=[{}] * 501), "501 targets, and the limit is 500"),
        (open_model, lambda: saved("model", 2, models=[{"horizons": [{}] * 51}]), "51 horizons"),
        (open_model, lambda: saved("model", 2, models=[[[0] * 5_000] * 501]), "2,500,000 values"),
        (open_study, lambda: saved("study", 2, study={"outcomes": [{}] * 101}), "101 outcomes"),
        (open_study, lambda: saved("study", 2, study={"predictors": {"exclude": [0] * 10_001}}), "limit is 10,000"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_that_limit(open_, content, message):
    with pytest.raises(InputError, match=message):
        open_(content())
