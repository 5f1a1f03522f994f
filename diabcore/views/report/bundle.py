"""The files that an analysis leaves: report, workbook, calculator, model and study."""

from diabcore.clinic.model_building import model_file
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.study_file import study_json
from diabcore.views.patient.calculator import calculator_html
from diabcore.views.report.contents import contents
from diabcore.views.report.printing import report_html, tables_workbook

FILE_NAMES = ("report.html", "tables.xlsx", "calculator.html", "model.json", "study.json")
_SUBTITLE = "Development and internal validation of a prediction model."


def bundle(analysis: Analysis) -> Stage[dict[str, bytes]]:
    """Each file's bytes, by name. They depend on the data and the study alone."""
    return analysis.stage(_files, analysis)


def _files(analysis: Analysis) -> dict[str, bytes]:
    blocks, model = contents(analysis), model_file(analysis).get()
    files = (
        report_html(analysis.name, _SUBTITLE, blocks).encode(),
        tables_workbook(blocks),
        calculator_html(model).encode(),
        model.to_json().encode(),
        study_json(analysis).encode(),
    )
    return dict(zip(FILE_NAMES, files, strict=True))
