"""From datasets to a finished website."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

from . import _quarto
from ._cluster import check_cluster
from ._errors import ReportError, UnreadInputError
from ._folder import check_output, publish
from ._jobs import Job, Options, check_jobs
from ._layout import menu
from ._pdf import write_pdf
from ._plan import Plan
from ._run import Run

THEME = Path(__file__).parent / "theme"


def _reports_only(project: Path, jobs: Sequence[Job]) -> None:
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
                "collapse-level": 2 if len(jobs) < 3 else 1,
                "contents": [{"text": "Overview", "href": "index.qmd"}, *menu(jobs)],
            },
        },
    }
    (project / "_quarto.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def build(
    plan: Plan,
    output: Path,
    how: Options,
    configure: Callable[[Path, Sequence[Job]], None] = _reports_only,
) -> Path:
    """Run, render and publish. `configure` writes `_quarto.yml`, and may add further pages."""
    _check(plan, output, how)
    with tempfile.TemporaryDirectory(
        prefix="fairnotes-", ignore_cleanup_errors=True
    ) as scratch:
        project = Path(scratch).resolve()
        crashes = Run(plan.jobs, project, output, how).all(list(plan.unread))
        shutil.copytree(THEME, project / "_theme")
        configure(project, plan.jobs)
        finished = _render(project, plan.jobs, output, how.pdf) if how.render else project
        if not crashes and not plan.unread:
            publish(finished, output)
            return output
        kept = _set_aside(finished, output, "partial")
    causes = "".join(f"\n  {cause}" for cause in [*plan.unread.values(), *crashes])
    error = ReportError if crashes else UnreadInputError
    raise error(f"Part of the work failed. The rest is in {kept}.{causes}")


def _check(plan: Plan, output: Path, how: Options) -> None:
    """Refuse whatever can be refused before the slow part."""
    if plan.unread and not plan.jobs:
        raise ValueError("\n".join(plan.unread.values()))
    check_jobs(plan.jobs)
    check_output(output)
    if how.scheduler:
        check_cluster(how.scheduler)
    for cause in plan.unread.values():
        print(f"Skipping {cause}", file=sys.stderr)
    for job in plan.jobs:
        for note in job.data.notes if job.file else []:
            print(f"{job.name}: {note}", file=sys.stderr)


def _render(project: Path, jobs: Sequence[Job], output: Path, pdf: bool) -> Path:
    print("Rendering with Quarto", file=sys.stderr)
    try:
        for job in jobs if pdf else []:
            write_pdf(job, project / job.folder)
        site = _quarto.render(project)
    except ReportError as error:
        for leftover in (".quarto", "_site"):
            shutil.rmtree(project / leftover, ignore_errors=True)
        kept = _set_aside(project, output, "notebooks")
        raise ReportError(
            f"{error}\nThe executed notebooks and their results are in {kept}."
        ) from None
    for job in jobs:
        pages = shutil.ignore_patterns("*.qmd")
        shutil.copytree(
            project / job.folder, site / job.folder, ignore=pages, dirs_exist_ok=True
        )
    return site


def _set_aside(work: Path, output: Path, suffix: str) -> Path:
    """Save unfinished work. An earlier report stays whole, so then the work goes beside it."""
    if output.exists() and any(output.iterdir()):
        output = output.resolve().with_name(f"{output.resolve().name}-{suffix}")
    try:
        publish(work, output)
    except ValueError:  # that folder is somebody else's
        output = Path(tempfile.mkdtemp(prefix=f"{output.name}-", dir=output.parent))
        publish(work, output)
    return output
