"""The command line. Exit status: 0 done, 2 bad input, 3 a goal is missed, 1 anything else."""

import argparse
import errno
import io
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import __version__
from ._base.garbage import lasting_objects
from ._base.terminal import write_if_read
from ._base.words import visible
from .report._errors import ReportError, UnreadInputError
from .report._keys import AUDIT_KEYS, GOAL_KEYS, RUN_KEYS, TABLE_KEYS, Key, choice

if TYPE_CHECKING:  # each command imports what it needs, so that --help waits for nothing
    from .report._plan import Plan

_OUTPUT = "fairnotes-report"
_SETTINGS = Path("settings.ini")
_ON_RULES = (
    'A RULE is a value (yes), a comparison (">=10"), a range with both ends (25..65), several of '
    'these with commas, or "not" before any. --protected "A vs B" keeps only those two groups.'
)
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


class _Ending(NamedTuple):
    """The lines that a command has to print, and its exit status."""

    lines: list[str]
    status: int = 0


_Command = Callable[[argparse.Namespace], _Ending]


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
    # The cards name the datasets. To import their loaders would take seconds.
    cards = Path(__file__).parent / "data" / "cards"
    datasets = ", ".join(sorted(card.stem for card in cards.glob("*.md")))
    parser.add_argument(
        "sources", nargs="*", metavar="FILE|DATASET", help=f"a table, or {datasets}"
    )


def _add_command(
    commands: Any, name: str, run: _Command, help: str, **more: Any
) -> argparse.ArgumentParser:
    """Add a command that calls `run`, and return its parser."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=help, **more)
    parser.set_defaults(run=run)
    return parser


def _add_report(commands: Any) -> None:
    report = _add_command(
        commands,
        "report",
        _report,
        "build a report website",
        description="Build a report website. With nothing named, build every section of "
        "./settings.ini or, without that file, the bundled data.",
        epilog=_ON_RULES,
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


def _add_audit(commands: Any) -> None:
    audit = _add_command(
        commands,
        "audit",
        _audit,
        "print the answer of every step that fits no model",
        description="Print the answer and the tables of every step that fits no model, and write "
        "no file. With nothing named, audit every section of ./settings.ini. The figures are not "
        "screened for sharing.",
        epilog=_ON_RULES,
    )
    _add_sources(audit)
    audit.add_argument("--json", action="store_true", help="print JSON, for programs")
    _add_keys(audit, AUDIT_KEYS)
    statuses = (
        "The exit status is 3 if a group is shown to miss it, 2 on a refusal, and else 0."
    )
    _add_keys(audit.add_argument_group("a goal for the decisions", statuses), GOAL_KEYS)
    _add_keys(audit.add_argument_group("for a file of your own"), TABLE_KEYS)


def _add_master(parser: argparse.ArgumentParser, use: str) -> None:
    help = f"a lab of your own, {use}; it is run first; repeatable"
    parser.add_argument("--master", action="append", type=Path, metavar="NOTEBOOK", help=help)


def _add_small_commands(commands: Any) -> None:
    """Add the commands for the templates, the data cards and the course."""
    command = partial(_add_command, commands)
    keeping = "keeping any that exist"
    templates = command("templates", _templates, f"write the sections' notebooks, {keeping}")
    datasets = command("datasets", _datasets, "print the data cards")
    book = command("book", _book, f"write the book's chapters, {keeping}")
    labs = command("labs", _labs, f"write the eight labs, {keeping}")
    grade = command("grade", _grade, "run a folder of submitted labs, and score them")
    for parser in (templates, book, labs, grade):
        parser.add_argument("folder", type=Path, metavar="DIR")
    datasets.add_argument("datasets", nargs="*", metavar="DATASET", help="default: all")
    labs.add_argument("--solutions", action="store_true", help="the instructor's copies")
    for parser in (book, labs):
        help = "start each notebook with a cell that installs fairnotes from this URL or path"
        parser.add_argument("--install", metavar="SOURCE", help=help)
    grade.add_argument("-o", "--output", type=Path, default="grades.csv", metavar="FILE")
    _add_master(labs, "to write in place of ours")
    _add_master(grade, "to grade beside ours")


def _add_slides(commands: Any) -> None:
    help = "write and render the course's slides, keeping any sources that exist"
    slides = _add_command(commands, "slides", _slides, help)
    slides.add_argument("folder", type=Path, metavar="DIR")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fairnotes", description="Does a sensitive attribute matter in this table?"
    )
    parser.add_argument("--version", action="version", version=f"fairnotes {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_report(commands)
    _add_audit(commands)
    _add_small_commands(commands)
    _add_slides(commands)
    return parser


def _given(args: argparse.Namespace, keys: Mapping[str, Key]) -> dict[str, Any]:
    """Return the values of those keys that were given on the command line."""
    values = {key: getattr(args, key, None) for key in keys}
    return {key: value for key, value in values.items() if value is not None}


def _plan(args: argparse.Namespace, *, for_audit: bool = False) -> "Plan":
    """Return the plan for what the command names, or else for the settings file."""
    from .report._plan import plan_for
    from .report._settings import read_settings

    run = _given(args, RUN_KEYS)
    flags = _given(args, TABLE_KEYS)
    if args.sources or flags or not _SETTINGS.exists():
        return plan_for(args.sources, flags, for_audit=for_audit, **run)
    return read_settings(_SETTINGS, for_audit=for_audit, **run)


def _report(args: argparse.Namespace) -> _Ending:
    # Beside JupyterLab, nbformat's import builds a parser of addresses: 1.5 s, and never used.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    with lasting_objects():
        from .report._build import build
        from .report._jobs import Options

    options = Options(args.jobs, args.scheduler, not args.no_render, args.pdf)
    output = build(_plan(args), args.output, options)
    if options.render:
        return _Ending([f"Open {output / 'index.html'}"])
    return _Ending([f"The notebooks are in {output}"])


def _audit(args: argparse.Namespace) -> _Ending:
    # A report would take the bundled data here, which must not pass for the user's.
    if not args.sources and not _SETTINGS.exists():
        raise ValueError(
            "There is nothing to audit. Name a file or a dataset, as in `fairnotes audit compas`, "
            f"or run this in a folder that has a {_SETTINGS}."
        )
    with lasting_objects():
        from .report._audit import run_audits
        from .report._audit_json import as_json
        from .report._audit_text import as_lines

    audits = run_audits(_plan(args, for_audit=True))
    for label, reason in audits.refused.items():
        message = f"{label}: {reason}" if len(args.sources) > 1 else reason
        write_if_read(f"fairnotes: {visible(message)}\n", sys.stderr)
    return _Ending([as_json(audits)] if args.json else as_lines(audits), audits.status)


def _templates(args: argparse.Namespace) -> _Ending:
    from .report._templates import write_templates

    return _Ending(write_templates(args.folder))


def _book(args: argparse.Namespace) -> _Ending:
    from .course._book import write_book
    from .course._installing import url_of

    return _Ending(write_book(args.folder, install=url_of(args.install)))


def _labs(args: argparse.Namespace) -> _Ending:
    from .course._copies import masters, write_labs
    from .course._installing import url_of
    from .course._needs import check_stands_alone
    from .course._vetting import vet

    url = url_of(args.install)
    if url:
        for master in args.master or []:
            for warning in check_stands_alone(master):
                print(visible(warning), file=sys.stderr)
    for lab in vet(args.master or []):
        checks = ", ".join(part.name for part in lab.having("check"))
        print(f"{lab.name} checks {checks}. Written questions: {len(lab.having('question'))}")
        for warning in lab.warnings():
            print(visible(warning), file=sys.stderr)
    labs = args.master or masters()
    return _Ending(write_labs(args.folder, labs, solutions=args.solutions, install=url))


def _grade(args: argparse.Namespace) -> _Ending:
    from .course._grading import grade

    table = grade(args.folder, args.output, args.master or [])
    n_graded = table["points"].count()
    return _Ending([f"Graded {n_graded} of {len(table)} notebooks into {args.output}"])


def _slides(args: argparse.Namespace) -> _Ending:
    from .course._slides import write_slides

    return _Ending(write_slides(args.folder))


def _datasets(args: argparse.Namespace) -> _Ending:
    from .data._bundled import LOADERS, card

    cards = [card(name) for name in args.datasets or LOADERS]
    return _Ending("\n".join(cards).splitlines())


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


def _end_as_on_ctrl_c() -> dict[int, Any]:
    """Make the signals that end a process act like Ctrl-C, and return their earlier handlers."""
    handlers = {}
    for name in ["SIGTERM", "SIGHUP", "SIGBREAK"]:
        if not hasattr(signal, name):  # no system has all three
            continue
        number = getattr(signal, name)
        if signal.getsignal(number) != signal.SIG_IGN:  # under nohup, go on
            handlers[number] = signal.signal(number, signal.default_int_handler)
    return handlers


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most characters
        sys.stdout.reconfigure(errors="replace")
    earlier_handlers = _end_as_on_ctrl_c()
    try:
        ending: _Ending = args.run(args)
        write_if_read("".join(f"{line}\n" for line in ending.lines), sys.stdout)
        return ending.status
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
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
