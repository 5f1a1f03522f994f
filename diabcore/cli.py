"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import io
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diabcore import __version__
from diabcore.errors import InputError, whereabouts
from diabcore.executor import use_one_thread
from diabcore.output import check_outputs, write_all
from diabcore.paths import DASHBOARD
from diabcore.terminal import libraries_silenced, working
from diabcore.workers import Pool, WorkerLost, load

if TYPE_CHECKING:
    from diabcore.clinic.batch import Batch
    from diabcore.clinic.model_file import ModelFile

_POOL = Pool()  # its own, as this process joins it
_READING = ("sheet", "encoding")
_VISITS = ("patient", "visit_order", "in_file_order", "rows_are_patients")
_LEVELS = ("event", "non_event", "unknown", "competing")
_SET_BY_A_STUDY = (*_READING, *_VISITS, *_LEVELS, "follow_up", "time", "time_unit", "horizons", "exclude", "stepwise")
_REMEDIES = {
    "column": "Name a column with --column NAME=COL, or use --everyone NAME=LEVEL or --blank NAME.",
    "unit": "Give a unit with --unit NAME=UNIT.",
    "codes": "Say what a code means with --level NAME:CODE=LEVEL.",
    "question": "Correct the file, or answer that on the dashboard's Patient page.",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    use_one_thread()
    arguments = _parser().parse_args(argv)
    try:
        with nullcontext() if arguments.command is _serve else libraries_silenced():
            arguments.command(arguments)
    except KeyboardInterrupt:
        return 130
    except (InputError, WorkerLost) as error:
        problem = " ".join(f"{error} {_where_to_answer(error, arguments)}".split())
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except Exception as error:
        problem = f"a fault in diabcore itself: {whereabouts(error)}"
    else:
        return 0
    print(f"diabcore: {problem}", file=sys.stderr)
    return 1


def _where_to_answer(error: Exception, arguments: Namespace) -> str:
    settings = getattr(error, "settings", None)  # of an open question
    if settings and not getattr(arguments, "study", None):
        return f"Answer with {' or '.join(map(_option, settings))}."
    if settings is None:
        return ""
    if arguments.command is _run:
        return "Answer it on the dashboard's Data page, save the study, and run that with --study."
    return "Answer it on the dashboard's Patient page."


def _option(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _parser() -> ArgumentParser:
    parser = ArgumentParser("diabcore", description="With no command, opens the dashboard.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    exposed = "the address to listen on. With 0.0.0.0, anyone who can reach this machine can use the dashboard"
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help=exposed)
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(command=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    describe = commands.add_parser("describe", help="show how a file is read: types, levels, missing values")
    run = commands.add_parser("run", help="write the report, tables, calculator, model file and study file")
    score = commands.add_parser("score", help="add risk, interval, subgroup and FCP index to a file's rows")
    validate = commands.add_parser("validate", help="check a model on another cohort, and update it")

    for each in (score, validate):
        each.add_argument("model", type=Path, metavar="MODEL", help="a model file, or recode or ghosh")
    for each, command in ((describe, _describe), (run, _run), (score, _score), (validate, _validate)):
        each.set_defaults(command=command)
        each.add_argument("file", type=Path, metavar="FILE")
        each.add_argument("--sheet", help="of a workbook")
        each.add_argument("--encoding", help="of a text file, such as cp1250")
    for each, what in ((run, "DIR"), (score, "scored.csv|.xlsx"), (validate, "DIR")):
        each.add_argument("--out", type=Path, required=True, metavar=what)

    source = run.add_mutually_exclusive_group(required=True)
    source.add_argument("--outcome", metavar="COL", help="the column to predict")
    source.add_argument("--study", type=Path, metavar="study.json", help="repeat a saved analysis")
    run.add_argument("--exclude", nargs="+", action="extend", default=[], metavar="COL", help="not to predict from")
    run.add_argument("--stepwise", action="store_true", help="give the clinic the paper's stepwise logistic model")
    run.add_argument("--grid", action="store_true", help="add the scenario grid, which can take long")
    run.add_argument("--refits", action="store_true", help="add how far risks move over bootstrap refits")
    run.add_argument("--compare-imputation", action="store_true", help="add the comparison of ways to fill blanks")
    sent = "compute on your own Dask cluster. The patients' rows are sent to its workers"
    run.add_argument("--dask", metavar="ADDRESS", help=sent)

    validate.add_argument("--outcome", metavar="COL", help="default: as the model defines it")
    validate.add_argument("--predicts", metavar="NAME", help="which of the model's outcomes to validate")
    validate.add_argument("--slope", action="store_true", help="update the slope as well as the level")
    _add_pairs(validate, "--filter", "COL=SCOPE", "take patients within or outside the model's filter, or all")
    for each in (run, validate):
        _add_cohort_options(each.add_argument_group("the outcome and the patients"))
    for each in (score, validate):
        group = each.add_argument_group("matching the file to the model, by the model's NAME for a column")
        _add_pairs(group, "--column", "NAME=COL", "take it from this column")
        _add_pairs(group, "--unit", "NAME=UNIT", "the file has it in this unit")
        _add_pairs(group, "--level", "NAME:CODE=LEVEL", "what a code means; with no LEVEL, that it is not known")
        _add_pairs(group, "--everyone", "NAME=LEVEL", "the level that all the patients have")
        group.add_argument("--blank", action="append", default=[], metavar="NAME", help="it was not recorded")
    return parser


def _add_cohort_options(group: Any) -> None:
    meanings = ("the event", "no event", "not known", "a competing event, such as death")
    for setting, meaning in zip(_LEVELS, meanings, strict=True):
        group.add_argument(_option(setting), action="append", default=[], metavar="LEVEL", help=f"means {meaning}")
    group.add_argument("--follow-up", action="store_true", help="the outcome came after the predictors were measured")
    group.add_argument("--time", metavar="COL", help="the time to the outcome, or to the end of follow-up")
    group.add_argument("--time-unit", choices=("years", "months", "weeks", "days"), help="where it is not evident")
    group.add_argument("--horizons", type=_horizons, default=(), metavar="3,5,7", help="in years")
    group.add_argument("--patient", metavar="COL", help="the identifier, where rows are visits")
    group.add_argument("--visit-order", metavar="COL", help="the date or number that orders a patient's visits")
    group.add_argument("--in-file-order", action="store_true", help="each patient's earliest visit is on top")
    group.add_argument("--rows-are-patients", action="store_true", help="although an identifier repeats")


def _add_pairs(parser: Any, option: str, form: str, meaning: str) -> None:
    def pair(text: str) -> tuple[str, str]:
        name, sign, value = text.partition("=")
        if not sign or (":" in form and ":" not in name):
            raise ArgumentTypeError(f"write it as {form}")
        return name, value

    parser.add_argument(option, type=pair, action="append", default=[], metavar=form, help=meaning)


def _horizons(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError:
        raise ArgumentTypeError("give years with commas between them, such as 3,5,7") from None


def _given(arguments: Namespace, settings: Sequence[str]) -> dict[str, Any]:
    return {setting: value for setting in settings if (value := getattr(arguments, setting))}


def _serve(arguments: Namespace) -> None:
    sys.path.insert(0, str(DASHBOARD))
    import_module("pages.shell.launch").launch(arguments.host, arguments.port, open_browser=not arguments.no_browser)


def _describe(arguments: Namespace) -> None:
    from diabcore.data.reading.options import ReadOptions
    from diabcore.views.reading import describe

    print(describe(arguments.file, ReadOptions.parse(_given(arguments, _READING))))


def _run(arguments: Namespace) -> None:
    if not arguments.dask:
        _POOL.warm("diabcore.models.forest", with_this_process=True)  # all load their libraries at once
    load("diabcore.views.report.bundle")
    from diabcore.data.cohort.named import NamedOutcome
    from diabcore.data.reading.table import as_source
    from diabcore.study.analysis import Analysis
    from diabcore.study.saved import read_saved
    from diabcore.study.study import Study
    from diabcore.study.study_file import open_study, reopen
    from diabcore.study.unattended import require_answers, with_named_outcome
    from diabcore.views.report.bundle import FILE_NAMES, bundle
    from diabcore.views.whom import whom_analysed

    check_outputs([arguments.out / name for name in FILE_NAMES], [arguments.file])
    if arguments.study:
        if given := _given(arguments, _SET_BY_A_STUDY):
            raise InputError(f"{_option(next(iter(given)))} goes with --outcome: a study file has its own settings.")
        analysis = reopen(open_study(read_saved(arguments.study)), as_source(arguments.file))
    else:
        settings = {
            "reading": _given(arguments, _READING),
            "population": _given(arguments, _VISITS),
            "predictors": {"exclude": arguments.exclude},
            "clinic": {"kind": "logistic"} if arguments.stepwise else {},
        }
        named = NamedOutcome(**_given(arguments, [field.name for field in fields(NamedOutcome)]))
        analysis = with_named_outcome(Analysis(as_source(arguments.file), Study.parse(settings)), named)
    asked = {"grid": arguments.grid, "imputation": arguments.compare_imputation, "instability": arguments.refits}
    extras = [name for name, wanted in asked.items() if wanted or name in analysis.study.report_extras]
    analysis = analysis.changed(report_extras=extras)
    require_answers(analysis)
    print(*whom_analysed(analysis), sep="\n", flush=True)
    with working(_POOL, arguments.dask):
        files = bundle(analysis).get()
    _write(files, arguments.out)


def _score(arguments: Namespace) -> None:
    from diabcore.clinic.published import model_named
    from diabcore.clinic.scoring import scored_file
    from diabcore.views.scored import check_fits_workbook, is_workbook, scored_csv, scored_workbook

    check_outputs([arguments.out], [arguments.file, arguments.model])
    as_workbook = is_workbook(arguments.out.name)
    file = model_named(arguments.model)
    batch = _matched(file, arguments)
    if as_workbook:
        check_fits_workbook(batch.table)
    scored = scored_file(file, batch)
    write_all({arguments.out: scored_workbook(scored) if as_workbook else scored_csv(scored)})
    print(*scored.notes, f"Wrote {arguments.out}", sep="\n")


def _validate(arguments: Namespace) -> None:
    from diabcore.clinic.external import ExternalSettings
    from diabcore.clinic.published import model_named
    from diabcore.clinic.unattended import outcome_called, validate_named
    from diabcore.data.cohort.named import NamedOutcome
    from diabcore.views.external import external_sentence
    from diabcore.views.report.external import EXTERNAL_FILE_NAMES, external_files

    check_outputs([arguments.out / name for name in EXTERNAL_FILE_NAMES], [arguments.file, arguments.model])
    said = _given(arguments, [field.name for field in fields(NamedOutcome)])
    if not arguments.outcome and (stray := set(said) - {"horizons"}):
        raise InputError(f"{_option(min(stray))} goes with --outcome.")
    settings = ExternalSettings.parse({"visits": _given(arguments, _VISITS) or None, "scopes": dict(arguments.filter)})
    file = model_named(arguments.model)
    predicts = outcome_called(file, arguments.predicts) if arguments.predicts else None
    batch = _matched(file, arguments, predicts)
    named = NamedOutcome(**said) if arguments.outcome else None
    outcomes, refusals = validate_named(file, batch, settings, named, predicts, arguments.horizons)
    files = external_files(file, batch, outcomes, arguments.slope)
    for validated in outcomes:
        print(*map(external_sentence, validated.results), *(f"  {note}" for note in validated.notes), sep="\n")
    for refusal in refusals:
        print(refusal)
    _write(files, arguments.out)


def _matched(file: "ModelFile", arguments: Namespace, outcome: str | None = None) -> "Batch":
    from diabcore.clinic.batch import read_batch
    from diabcore.clinic.matching import NOT_RECORDED, Matching
    from diabcore.data.reading.table import as_source

    levels: dict[str, dict[str, str]] = {}
    for named_code, level in arguments.level:
        name, _, code = named_code.partition(":")
        levels.setdefault(name, {})[code] = level
    said = {
        "reading": _given(arguments, _READING),
        "columns": dict(arguments.column) | dict.fromkeys(arguments.blank, NOT_RECORDED),
        "units": dict(arguments.unit),
        "levels": levels,
        "everyone": dict(arguments.everyone),
    }
    batch = read_batch(file, as_source(arguments.file), Matching.parse(said), outcome)
    gaps = " ".join([batch.gaps_text, *dict.fromkeys(_REMEDIES[gap.kind] for gap in batch.gaps)])
    if not batch.is_ready:
        raise InputError(gaps)
    for line in filter(None, (*batch.notes, gaps)):
        print(line)
    return batch


def _write(files: dict[str, bytes], folder: Path) -> None:
    write_all({folder / name: content for name, content in files.items()})
    print(f"Wrote {', '.join(files)} to {folder}")
