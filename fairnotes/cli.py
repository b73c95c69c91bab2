"""The command line. Exit status: 0 done, 2 bad input, 1 anything else."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__
from .data._bundled import LOADERS, card


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fairnotes", description="Does a sensitive attribute matter in this table?"
    )
    parser.add_argument("--version", action="version", version=f"fairnotes {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    report = commands.add_parser(
        "report",
        help="build a report website",
        description="Build a report website. With no dataset named, build every section of "
        "./settings.ini or, without that file, the bundled data.",
    )
    add = report.add_argument
    add("datasets", nargs="*", metavar="DATASET", help=", ".join(LOADERS))
    add(
        "-o",
        "--output",
        type=Path,
        default="fairnotes-report",
        metavar="DIR",
        help="default: %(default)s",
    )
    add("--preset", choices=["quick", "standard", "paper"], help="default: standard")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--jobs", type=int, default=-1, metavar="N", help="cores to use; default: all")
    add("--no-render", action="store_true", help="run the notebooks, but write no HTML")

    datasets = commands.add_parser("datasets", help="print the data cards")
    datasets.add_argument("datasets", nargs="*", metavar="DATASET", help="default: all")
    return parser


def _report(args: argparse.Namespace) -> int:
    from .report import ReportError
    from .report._build import build
    from .report._settings import DEFAULT_DATASETS, make_job, read_settings

    given = {key: vars(args)[key] for key in ("preset", "seed") if vars(args)[key] is not None}
    settings = Path("settings.ini")
    if not args.datasets and settings.exists():
        jobs = read_settings(settings, **given)
    else:
        jobs = [make_job(name, **given) for name in args.datasets or DEFAULT_DATASETS]
    try:
        output = build(jobs, args.output, n_jobs=args.jobs, render=not args.no_render)
    except ReportError as error:
        print(f"fairnotes: {error}", file=sys.stderr)
        return 1
    print(
        f"The notebooks are in {output}" if args.no_render else f"Open {output / 'index.html'}"
    )
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        if args.command == "report":
            return _report(args)
        print("\n".join([card(name) for name in args.datasets or LOADERS]), end="")
    except (ValueError, OSError) as error:
        print(f"fairnotes: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        print("fairnotes: interrupted. Any earlier report is as it was.", file=sys.stderr)
        return 1
    return 0
