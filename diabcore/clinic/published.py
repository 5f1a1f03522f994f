"""The two models that the FCP paper published, which need no data."""

from diabcore.clinic.model_file import HorizonResults, ModelFile, OutcomeModel
from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import concepts
from diabcore.models.fcp.model import FcpModel
from diabcore.models.fcp.spec import PAPER_TABLE, paper_spec
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Term

_CONSTANT = -8.370
_SLOPES = {"pregnancies": 0.096, "bmi": 0.085, "pedigree": 0.930, "glucose_2h": 0.031, "age": 0.011}
_EXAMPLE = {
    "pregnancies": 2,
    "bmi": 32,
    "pedigree": 0.5,
    "glucose_2h": 140,
    "age": 45,
    "serum_insulin": 200,
    "skinfold": 30,
}


def published_model() -> ModelFile:
    """The paper gives no covariance and no medians: a risk has no interval, and a blank takes mid-range."""
    terms = tuple(
        Term(column=key, coefficients=(_SLOPES[key],), low=best, high=worst, fill=(best + worst) / 2)
        for key, (_, best, worst, _) in PAPER_TABLE.items()
        if key in _SLOPES
    )
    model = OutcomeModel(
        name="Diabetes",
        design="present",
        equation=RiskModel(intercept=_CONSTANT, terms=terms),
        horizons=(HorizonResults(fcp=FcpModel(spec=paper_spec())),),
    )
    return ModelFile(
        name="Ghosh's published models",
        audience="For teaching only: they predict diabetes, not its complications, and come from Pima women alone",
        variables={
            key: Variable(name=key, label=concepts()[key].label, kind="number", unit=unit, concept=key)
            for key, (*_, unit) in PAPER_TABLE.items()
        },
        models=(model,),
        example=dict(_EXAMPLE),
    )
