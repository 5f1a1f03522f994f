"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import io
import os
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from diabcore import __version__
from diabcore.errors import InputError, whereabouts
from diabcore.executor import Work, parallel, use_one_thread
from diabcore.paths import DASHBOARD

if TYPE_CHECKING:
    from diabcore.data.reading.options import ReadOptions


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    use_one_thread()
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings(action="ignore"):  # a library's warning may quote a patient's value
            arguments.command(arguments)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        problem = " ".join(str(error).split())
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except Exception as error:
        problem = f"a fault in diabcore itself: {whereabouts(error)}"
    else:
        return 0
    print(f"diabcore: {problem}", file=sys.stderr)
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("diabcore", description="With no command, opens the dashboard.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on. With 0.0.0.0, anyone who can reach this machine can use the dashboard",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(command=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    describe = commands.add_parser("describe", help="show how a file is read: types, levels, missing values")
    describe.set_defaults(command=_describe)

    run = commands.add_parser("run", help="write report.html, tables.xlsx, model.json and study.json")
    what = run.add_mutually_exclusive_group(required=True)
    what.add_argument("--outcome", metavar="COL", help="the column to predict")
    what.add_argument("--study", type=Path, metavar="study.json", help="repeat a saved analysis")
    run.add_argument("--event", metavar="LEVEL", help="the outcome's level that is the event")
    run.add_argument("--follow-up", action="store_true", help="the outcome came after the predictors were measured")
    run.add_argument("--grid", action="store_true", help="add the scenario grid, which can take long")
    run.add_argument(
        "--dask", metavar="ADDRESS", help="compute on your own Dask cluster. The patients' rows are sent to its workers"
    )
    run.add_argument("--out", type=Path, required=True, metavar="DIR")
    run.set_defaults(command=_run)

    score = commands.add_parser("score", help="add risk, interval, subgroup and FCP index to a file's rows")
    score.add_argument("model", type=Path, metavar="model.json")
    score.add_argument("--out", type=Path, required=True, metavar="scored.csv")
    score.set_defaults(command=_score)

    for command in (describe, run, score):
        command.add_argument("file", type=Path, metavar="FILE")
        command.add_argument("--sheet", help="of a workbook")
        command.add_argument("--encoding", help="of a text file, such as cp1250")
    return parser


def _serve(arguments: argparse.Namespace) -> None:
    sys.path.insert(0, str(DASHBOARD))
    import_module("pages.shell.launch").launch(arguments.host, arguments.port, open_browser=not arguments.no_browser)


def _reading(arguments: argparse.Namespace) -> "ReadOptions":
    from diabcore.data.reading.options import ReadOptions

    return ReadOptions.parse({"sheet": arguments.sheet, "encoding": arguments.encoding})


def _describe(arguments: argparse.Namespace) -> None:
    from diabcore.views.reading import describe

    print(describe(arguments.file, _reading(arguments)))


def _run(arguments: argparse.Namespace) -> None:
    from diabcore.data.cohort.outcomes import column_outcome
    from diabcore.data.cohort.suggestions import time_of
    from diabcore.data.reading.table import as_source
    from diabcore.study.analysis import Analysis
    from diabcore.study.study import Study
    from diabcore.study.study_file import open_study, reopen
    from diabcore.views.report.bundle import FILE_NAMES, bundle

    _refuse_to_overwrite([arguments.file], [arguments.out / name for name in FILE_NAMES])
    source = as_source(arguments.file)
    if arguments.study:
        if arguments.event or arguments.follow_up or arguments.sheet or arguments.encoding:
            raise InputError(
                "--event, --follow-up, --sheet and --encoding go with --outcome: a study file has its own."
            )
        analysis = reopen(open_study(arguments.study.read_bytes()), source)
    else:
        analysis = Analysis(source, Study(reading=_reading(arguments)))
        described = analysis.described.get()
        outcome = column_outcome(described, arguments.outcome, arguments.event)
        came_later = arguments.follow_up or time_of(described, arguments.outcome)
        analysis = analysis.changed(outcomes=[outcome.replace(design="follow-up" if came_later else "present")])
    notes = analysis.cohort(analysis.first_usable()).get().notes
    with _cluster(arguments.dask) if arguments.dask else parallel(Work()) as work, _progress_bar(work):
        files = bundle(analysis, arguments.grid).get()
    _write({arguments.out / name: content for name, content in files.items()})
    refused = [f"{t.title} was not analysed. {why}" for t in analysis.targets if (why := analysis.refusal(t))]
    print(*analysis.changes, *notes, *refused, f"Wrote {', '.join(files)} to {arguments.out}", sep="\n")


def _score(arguments: argparse.Namespace) -> None:
    from diabcore.clinic.batch import read_batch
    from diabcore.clinic.model_file import open_model
    from diabcore.clinic.scoring import scored_file
    from diabcore.data.reading.table import as_source
    from diabcore.views.spreadsheet import csv_bytes

    _refuse_to_overwrite([arguments.file, arguments.model], [arguments.out])
    file = open_model(arguments.model.read_bytes())
    batch = read_batch(file, as_source(arguments.file), _reading(arguments))
    scored = scored_file(file, batch)
    _write({arguments.out: csv_bytes(scored.frame)})
    print(*batch.notes, *scored.notes, f"Wrote {arguments.out}", sep="\n")


@contextmanager
def _cluster(address: str) -> Iterator[Work]:

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs Dask: pip install distributed") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"The Dask cluster at {address} has no workers.")
        with parallel(Work(lambda: client.get_executor(pure=False), 2 * threads)) as work:
            yield work


@contextmanager
def _progress_bar(work: Work) -> Iterator[None]:
    """Shown only on a terminal."""
    from tqdm import tqdm

    finished = threading.Event()

    def follow() -> None:
        with tqdm(total=100, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
            while not finished.wait(0.2):
                bar.n = min(100 * work.done, 100)
                bar.refresh()

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _refuse_to_overwrite(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    for output in outputs:
        if output.parent.is_file():
            raise InputError(f"{output.parent} is a file, not a folder.")
        if output.is_dir():
            raise InputError(f"{output} is a folder, so a file cannot be written there.")
        if output.exists() and any(output.samefile(each) for each in inputs):
            raise InputError(f"{output} is also an input. Choose another --out.")


def _write(files: Mapping[Path, bytes]) -> None:
    """Nothing is replaced until everything is on the disk."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
