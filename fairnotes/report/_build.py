"""From datasets to a finished website."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from .._core.words import joined, visible
from . import _earlier, _quarto
from ._cluster import check_cluster
from ._errors import ReportError, UnreadInputError
from ._folder import check_output, check_room, has_content, locked, made_files, publish
from ._home import write_home
from ._jobs import Options, check_jobs
from ._layout import Report, menu, write_pages
from ._pdf import write_pdf
from ._plan import Plan
from ._reuse import places_aside, stash, stash_of
from ._run import Run
from ._scratch import scratch

THEME = Path(__file__).parent / "theme"
_Configure = Callable[[Path, Sequence[Report]], None]


def _reports_only(project: Path, reports: Sequence[Report]) -> None:
    """Configure a website that holds nothing but the reports."""
    config = {
        "project": {"type": "website", "render": ["**/*.qmd"]},
        "metadata-files": ["_theme/format.yml"],
        "website": {
            "title": "fairnotes",
            "search": False,
            "page-navigation": True,
            "sidebar": {
                "style": "docked",
                "collapse-level": 2 if len(reports) < 3 else 1,
                "contents": [{"text": "Overview", "href": "index.qmd"}, *menu(reports)],
            },
        },
    }
    (project / "_quarto.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def build(
    plan: Plan, output: Path, how: Options, configure: _Configure = _reports_only
) -> Path:
    """Run, render and publish. `configure` writes `_quarto.yml`, and may add further pages."""
    _check(plan, output, how)
    with scratch() as project:
        try:
            crashes = Run(plan.jobs, project, output, how).all()
            with locked(output):
                whole = not crashes and not plan.unread
                place = output if whole else _aside(output, "partial")
                _Site(plan, project, output, how, configure).put(place)
        except KeyboardInterrupt:
            stash(project, output)
            raise
        except OSError as error:
            first = error.args[0][0][2] if isinstance(error, shutil.Error) else None
            saved = joined(stash(project, output))
            raise ReportError(
                f"The report could not be written to {output}: {first or error.strerror or error}."
                + f" The results for {saved} are kept, and the same command goes on from them."
                * bool(saved)
            ) from None
    shutil.rmtree(stash_of(output), ignore_errors=True)
    if whole:
        return output
    causes = "".join(f"\n  {cause}" for cause in [*plan.unread.values(), *crashes])
    failure = ReportError if crashes else UnreadInputError
    raise failure(f"Part of the work failed. The rest is in {place}.{causes}")


def _check(plan: Plan, output: Path, how: Options) -> None:
    """Refuse whatever can be refused before the slow part."""
    if plan.unread and not plan.jobs:
        raise ValueError("\n".join(plan.unread.values()))
    check_jobs(plan.jobs)
    check_output(output)
    check_room(Path(tempfile.gettempdir()), "Name another temporary folder in TMPDIR.")
    if how.scheduler:
        check_cluster(how.scheduler)
    for cause in plan.unread.values():
        print(f"Skipping {cause}", file=sys.stderr)
    for job in plan.jobs:
        for note in job.data.notes if job.file else []:
            print(f"{job.name}: {visible(note)}", file=sys.stderr)


def _aside(output: Path, kind: str) -> Path:
    """Where unfinished work goes, so that an earlier report stays whole."""
    if not has_content(output):
        return output
    *better, last = places_aside(output, kind)
    for place in better:
        with suppress(ValueError):  # somebody else's, or read-only
            check_output(place)
            return place
    return last


@dataclass(frozen=True)
class _Site:
    """The steps from executed notebooks to pages in their place, under the output's lock."""

    plan: Plan
    project: Path
    output: Path
    how: Options
    configure: _Configure

    def put(self, place: Path) -> None:
        had = made_files(self.output)  # a report that had a PDF gets a new one
        new = [
            Report.of(
                self.project / job.folder,
                pdf=self.how.render and (self.how.pdf or f"{job.folder}/report.pdf" in had),
            )
            for job in self.plan.jobs
        ]
        for report in new:
            write_pages(report)
        reports, spare = new, lambda name: False
        if place == self.output and self.plan.exhaustive and self._replaces_pages():
            _earlier.say_what_goes(place, new)
        elif place == self.output:
            reports, spare = _earlier.join(place, self.project, new)
        write_home(self.project, reports, [Path(one).name for one in self.plan.unread])
        shutil.copytree(THEME, self.project / "_theme")
        self.configure(self.project, reports)
        if self.how.render:
            publish(self._render(new, reports), place, spare)
        elif _earlier.is_rendered(place):
            publish(self.project, place, _earlier.keep_pages(place, self.project, reports))
        else:
            publish(self.project, place, spare)

    def _replaces_pages(self) -> bool:
        return self.how.render or not _earlier.is_rendered(self.output)

    def _render(self, new: Sequence[Report], reports: Sequence[Report]) -> Path:
        print("Rendering with Quarto", file=sys.stderr)
        try:
            for report in (one for one in new if one.pdf):
                write_pdf(report)
            site = _quarto.render(self.project)
        except ReportError as error:
            for leftover in (".quarto", "_site"):
                shutil.rmtree(self.project / leftover, ignore_errors=True)
            publish(self.project, kept := _aside(self.output, "notebooks"))
            raise ReportError(
                f"{error}\nThe executed notebooks and their results are in {kept}."
            ) from None
        for report in reports:
            pages = shutil.ignore_patterns("*.qmd")
            shutil.copytree(
                report.path, site / report.path.name, ignore=pages, dirs_exist_ok=True
            )
        return site
