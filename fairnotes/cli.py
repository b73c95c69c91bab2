"""The command line. Exit status: 0 done, 2 bad input, 1 anything else."""

import argparse
import errno
import io
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import __version__
from ._base.words import visible
from .report._errors import ReportError, UnreadInputError
from .report._keys import RUN_KEYS, TABLE_KEYS, Key, choice

_OUTPUT = "fairnotes-report"
_Command = Callable[[argparse.Namespace], list[str]]  # it returns the lines to print
_OUT_OF_MEMORY = (
    "The memory ran out. Close other programs, use --jobs 1, or keep fewer columns or a random "
    "sample of the rows."
)
# Not all that runs out of memory raises MemoryError. A kernel's error comes to us as text, and a
# thread or a compiled module that finds no room fails in its own words.
_SIGNS_OF_NO_MEMORY = (
    "MemoryError",
    "Cannot allocate memory",
    "can't start new thread",
    "failed to map segment",
)
_SIGNS_OF_KILLING = ("Kernel died", "TerminatedWorkerError")
_KILLED = (
    "A process was ended from outside, most often because the memory ran out. If so, close other "
    "programs, use --jobs 1, or keep fewer columns or a random sample of the rows."
)


def _add_keys(parser: Any, keys: Mapping[str, Key]) -> None:
    for name, key in keys.items():
        help = key.help
        if key.many:
            help += "; repeatable"
        if key.default is not None:
            help += f"; default: {key.default}"
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            action="append" if key.many else "store",
            type=choice if key.choices else key.convert,
            choices=key.choices,
            metavar=key.metavar,
            help=help,
        )


def _add_sources(parser: argparse.ArgumentParser) -> None:
    cards = (
        Path(__file__).parent / "data" / "cards"
    )  # to import their loaders would take seconds
    datasets = ", ".join(sorted(card.stem for card in cards.glob("*.md")))
    parser.add_argument(
        "sources", nargs="*", metavar="FILE|DATASET", help=f"a table, or {datasets}"
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fairnotes", description="Does a sensitive attribute matter in this table?"
    )
    parser.add_argument("--version", action="version", version=f"fairnotes {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, run: _Command, help: str, **more: Any) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, **more)
        added.set_defaults(run=run)
        return added

    report = command(
        "report",
        _report,
        "build a report website",
        description="Build a report website. With nothing named, build every section of "
        "./settings.ini or, without that file, the bundled data.",
        epilog='A RULE is a value (yes), a comparison (">=10"), a range with both ends (25..65), '
        'several of these with commas, or "not" before any. --protected "A vs B" keeps only '
        "those two groups.",
    )
    add = report.add_argument
    _add_sources(report)
    add("-o", "--output", type=Path, default=_OUTPUT, metavar="DIR", help=f"default: {_OUTPUT}")
    _add_keys(report, RUN_KEYS)
    add("--jobs", type=int, default=-1, metavar="N", help="cores to use; default: all")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to send the work to")
    add("--pdf", action="store_true", help="also write a PDF of each report")
    add("--no-render", action="store_true", help="run the notebooks, but write no HTML")

    _add_keys(report.add_argument_group("for a file of your own"), TABLE_KEYS)

    keeping = "keeping any that exist"
    templates = command("templates", _templates, f"write the sections' notebooks, {keeping}")
    datasets = command("datasets", _datasets, "print the data cards")
    book = command("book", _book, f"write the book's chapters, {keeping}")
    labs = command("labs", _labs, f"write the eight labs, {keeping}")
    grade = command("grade", _grade, "run a folder of submitted labs, and score them")
    for one in (templates, book, labs, grade):
        one.add_argument("folder", type=Path, metavar="DIR")
    datasets.add_argument("datasets", nargs="*", metavar="DATASET", help="default: all")
    labs.add_argument("--solutions", action="store_true", help="the instructor's copies")
    grade.add_argument("-o", "--output", type=Path, default="grades.csv", metavar="FILE")
    for one, use in [(labs, "to write in place of ours"), (grade, "to grade beside ours")]:
        told = f"a lab of your own, {use}; it is run first; repeatable"
        one.add_argument("--master", action="append", type=Path, metavar="NOTEBOOK", help=told)
    return parser


def _report(args: argparse.Namespace) -> list[str]:
    # Beside JupyterLab, nbformat's import builds a parser of addresses: 1.5 s, and never used.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from .report._build import build
    from .report._jobs import Options
    from .report._plan import plan_for
    from .report._settings import read_settings

    given = {key: value for key, value in vars(args).items() if value is not None}
    run = {key: given[key] for key in RUN_KEYS if key in given}
    flags = {key: given[key] for key in TABLE_KEYS if key in given}
    how = Options(args.jobs, args.scheduler, not args.no_render, args.pdf)
    settings = Path("settings.ini")
    named = args.sources or flags or not settings.exists()
    plan = plan_for(args.sources, flags, **run) if named else read_settings(settings, **run)
    output = build(plan, args.output, how)
    return [f"Open {output / 'index.html'}" if how.render else f"The notebooks are in {output}"]


def _templates(args: argparse.Namespace) -> list[str]:
    from .report._templates import write_templates

    return write_templates(args.folder)


def _book(args: argparse.Namespace) -> list[str]:
    from .course._book import write_book

    return write_book(args.folder)


def _labs(args: argparse.Namespace) -> list[str]:
    from .course._copies import masters, write_labs
    from .course._vetting import vet

    for lab in vet(args.master or []):
        checks = ", ".join(part.name for part in lab.having("check"))
        print(f"{lab.name} checks {checks}. Written questions: {len(lab.having('question'))}")
        for warning in lab.warnings():
            print(visible(warning), file=sys.stderr)
    return write_labs(args.folder, args.master or masters(), solutions=args.solutions)


def _grade(args: argparse.Namespace) -> list[str]:
    from .course._grading import grade

    table = grade(args.folder, args.output, args.master or [])
    return [f"Graded {table['points'].count()} of {len(table)} notebooks into {args.output}"]


def _datasets(args: argparse.Namespace) -> list[str]:
    from .data._bundled import LOADERS, card

    return "\n".join(map(card, args.datasets or LOADERS)).splitlines()


def _is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    return any(sign in str(error) for sign in _SIGNS_OF_NO_MEMORY)


def _with_cause(error: ReportError) -> str:
    """Return the message of a failed build, and what to do if it lacked memory."""
    if _is_out_of_memory(error):
        return f"{error}\n{_OUT_OF_MEMORY}"
    if any(sign in str(error) for sign in _SIGNS_OF_KILLING):
        return f"{error}\n{_KILLED}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most characters
        sys.stdout.reconfigure(errors="replace")
    endings = [
        getattr(signal, name)
        for name in ["SIGTERM", "SIGHUP", "SIGBREAK"]
        if hasattr(signal, name)
    ]
    previous = {  # end as on Ctrl-C; but under nohup, go on
        one: signal.signal(one, signal.default_int_handler)
        for one in endings
        if signal.getsignal(one) != signal.SIG_IGN
    }
    try:
        print(*args.run(args), sep="\n")
        return 0
    except ReportError as error:
        print(f"fairnotes: {_with_cause(error)}", file=sys.stderr)
        return 2 if isinstance(error, UnreadInputError) else 1
    except Exception as error:
        if _is_out_of_memory(error):
            print(f"fairnotes: {_OUT_OF_MEMORY}", file=sys.stderr)
            return 1
        if not isinstance(error, ValueError | OSError):
            raise
        print(f"fairnotes: {visible(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        print("fairnotes: interrupted. Nothing is left half written.", file=sys.stderr)
        return 1
    finally:
        for one, handler in previous.items():
            signal.signal(one, handler)
