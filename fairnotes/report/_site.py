"""From executed notebooks to pages in their place."""

import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import yaml
from joblib import effective_n_jobs

from .._base.files import FONTS
from .._base.words import visible
from . import _earlier_reports, _rendering
from ._errors import ReportError
from ._folder import (
    check_output,
    copy_files,
    files_in,
    has_content,
    made_files,
    publish,
    set_aside,
)
from ._home import write_home
from ._jobs import Options
from ._layout import Report, menu, write_pages
from ._pdf import write_pdf
from ._plan import Plan
from ._reuse import places_aside
from ._same_rows import remember_rows
from ._scratch import scratch

THEME = Path(__file__).parent / "theme"
Configure = Callable[[Path, Sequence[Report]], None]
_MOST_UNFOLDED = 2  # reports whose pages the sidebar lists at once. More would not fit a screen


def _reports_only(project: Path, reports: Sequence[Report]) -> None:
    """Configure a website that holds nothing but the reports."""
    config = {
        "project": {"type": "website", "render": ["**/*.qmd"]},
        "metadata-files": ["_theme/format.yml"],
        "search": False,  # or else Quarto would still index each page
        "website": {
            "title": "fairnotes",
            "search": False,
            "page-navigation": True,
            "sidebar": {
                "style": "docked",
                "collapse-level": 2 if len(reports) <= _MOST_UNFOLDED else 1,
                "contents": [{"text": "Overview", "href": "index.qmd"}, *menu(reports)],
            },
        },
    }
    (project / "_quarto.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def place_aside(output: Path, kind: str) -> Path:
    """Return a folder for unfinished work, so that an earlier report stays whole."""
    if not has_content(output):
        return output
    *better, last = places_aside(output, kind)
    for place in better:
        with suppress(ValueError):  # somebody else's, or read-only
            check_output(place)
            return place
    return last


def _write_pdfs(reports: Sequence[Report], new: Sequence[Report]) -> dict[Report, str]:
    """Write each PDF that is new or out of date. Return the cause for each that failed."""
    causes = {}
    for report in reports:
        stale_mark = report.path / _earlier_reports.STALE_PDF
        if report.pdf and (report in new or stale_mark.exists()):
            try:
                write_pdf(report)
            except Exception as error:  # whatever the cause, the pages must still be made
                causes[report] = visible(str(error))
        stale_mark.unlink(missing_ok=True)
    return causes


def _without_pdf(report: Report) -> Report:
    """Return the report, after taking away any PDF and its pages' link to it."""
    (report.path / "report.pdf").unlink(missing_ok=True)
    bare = replace(report, pdf=False)
    write_pages(bare)
    return bare


@dataclass(frozen=True)
class Site:
    """The steps from executed notebooks to pages in their place, under the output's lock."""

    plan: Plan
    project: Path
    output: Path
    how: Options
    configure: Configure | None

    def put(self, place: Path) -> list[str]:
        """Put the site in this folder. Return a message for each PDF that could not be made."""
        built_before = made_files(self.output)
        new = []
        for job in self.plan.jobs:
            wants_pdf = self.how.pdf or f"{job.folder}/report.pdf" in built_before
            new.append(Report.of(self.project / job.folder, pdf=self.how.render and wants_pdf))
        for job, report in zip(self.plan.jobs, new, strict=True):
            remember_rows(report.results, job.data)
            write_pages(report)
        joined = _earlier_reports.join(place, self.project, new)
        failed = {}
        if self.how.render:
            print("Rendering with Quarto", file=sys.stderr)
            failed = _write_pdfs(joined.reports, new)
        reports = [
            _without_pdf(report) if report in failed else report for report in joined.reports
        ]
        write_home(self.project, reports, [Path(label).name for label in self.plan.unread])
        shutil.copytree(THEME, self.project / "_theme")
        shutil.copytree(FONTS, self.project / "_theme" / "fonts")
        configure = self.configure or _reports_only
        configure(self.project, reports)
        if self.how.render:
            publish(self._render(reports), place, joined.spares)
        elif _earlier_reports.is_rendered(place):
            spare = _earlier_reports.keep_pages(place, self.project, joined)
            publish(self.project, place, spare)
        else:
            publish(self.project, place, joined.spares)
        messages = []
        for report, cause in failed.items():
            pdf = place / report.path.name / "report.pdf"
            if pdf.exists():  # one that the user has signed, which shows earlier results
                set_aside(pdf)
            messages.append(
                f"{pdf} could not be made. {cause}\nThe pages are complete, and a browser can "
                "print them. For the PDF, mend the cause and build that report again with --pdf."
            )
        return messages

    def put_again(self, place: Path) -> list[str]:
        """Return what `put` does for a second folder, without the first one's earlier reports."""
        with scratch() as project:
            for job in self.plan.jobs:
                shutil.copytree(self.project / job.folder, project / job.folder)
            return replace(self, project=project).put(place)

    def _render(self, reports: Sequence[Report]) -> Path:
        has_only_reports = self.configure is None
        may_halve = has_only_reports and effective_n_jobs(self.how.n_jobs) > 1
        try:
            site = _rendering.render(self.project, may_halve=may_halve)
        except ReportError as error:
            for leftover in (".quarto", "_site"):
                shutil.rmtree(self.project / leftover, ignore_errors=True)
            kept = place_aside(self.output, "notebooks")
            joined = _earlier_reports.join(kept, self.project, reports)
            publish(self.project, kept, joined.spares)
            raise ReportError(
                f"{error}\nThe executed notebooks and their results are in {kept}."
            ) from None
        for report in reports:
            names = [name for name in files_in(report.path) if not name.endswith(".qmd")]
            copy_files(names, report.path, site / report.path.name)
        return site
