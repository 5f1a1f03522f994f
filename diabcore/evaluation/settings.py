"""Which models are compared, and how they are validated."""

from typing import Literal, Self

from pydantic import Field, model_validator

from diabcore.errors import InputError
from diabcore.models.kinds import kind_named
from diabcore.record import Record

Scheme = Literal["kfold", "loo", "bootstrap", "holdout"]

DEFAULT_MODELS = ("additive", "logistic", "tree", "fcp", "forest")
PAPERS_MODELS = ("logistic", "bayes", "svm", "forest")  # each plain and balanced
SCHEME_LABELS: dict[Scheme, str] = {
    "kfold": "Cross-validation",
    "loo": "Leave-one-out",
    "bootstrap": "Bootstrap optimism",
    "holdout": "Hold-out",
}


class Resampling(Record):
    scheme: Scheme = "kfold"
    folds: int = Field(10, ge=2, le=20)
    repeats: int = Field(1, ge=1, le=20)
    bootstrap_samples: int = Field(200, ge=20, le=2000)
    holdout_share: float = Field(0.3, ge=0.1, le=0.5)


class TransportSettings(Record):
    column: str | None = None  # each patient's period or centre
    design: Literal["period", "centre"] = "period"
    first_period: str | None = None  # the first to be tested; None leaves about a third of the patients


class ComparisonSettings(Record):
    models: tuple[str, ...] = DEFAULT_MODELS  # the clinic's own is always compared too
    with_balanced: bool = False  # also validate each model's balanced form
    resampling: Resampling = Resampling()
    transport: TransportSettings = TransportSettings()
    threshold: float | None = Field(None, gt=0, lt=1)  # for the metric table; None is the event rate

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if not self.models:
            raise InputError("Choose at least one model to compare.")
        for name in self.models:
            kind_named(name)
        return self

    def with_papers_eight(self, wanted: bool) -> Self:
        others = [name for name in self.models if name in DEFAULT_MODELS or name not in PAPERS_MODELS]
        models = dict.fromkeys([*self.models, *PAPERS_MODELS]) if wanted else others or DEFAULT_MODELS
        return self.replace(models=tuple(models), with_balanced=wanted)
