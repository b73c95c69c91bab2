"""From datasets to a finished website."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..data import Dataset
from . import _quarto
from ._errors import ReportError
from ._folder import check_output, publish
from ._run import menu, run_reports
from ._settings import Job, check_jobs, make_job

THEME = Path(__file__).parent / "theme"


def build_report(
    datasets: str | Dataset | Iterable[str | Dataset],
    output_dir: str | os.PathLike[str],
    *,
    preset: str = "standard",
    seed: int = 0,
    n_jobs: int = -1,
    render: bool = True,
) -> Path:
    """Build a website with a report on each dataset.

    Parameters
    ----------
    datasets : str, Dataset, or a list of these
        Names of bundled datasets, or your own from `read_table`.
    output_dir : path
        A new or empty folder, or one that holds an earlier report. That report is replaced once
        the new one is complete, and files that you added to it are kept.
    preset : {"quick", "standard", "paper"}
        The models are compared on 5, 10 or 30 splits.
    seed : int
        Seeds everything that is random.
    n_jobs : int
        Cores to use; all by default. It does not change the numbers.
    render : bool
        If False, stop before Quarto: write the notebooks, tables and results, but no HTML.

    Returns
    -------
    Path
        The output folder. Open its ``index.html``.

    Raises
    ------
    ReportError
        If Quarto or a dataset fails. Whatever was computed is kept, and the message says where.

    Examples
    --------
    >>> build_report(["compas", "german"], "site", preset="quick")  # doctest: +SKIP
    """
    single = isinstance(datasets, str) or not isinstance(datasets, Iterable)
    sources: Any = [datasets] if single else datasets
    jobs = [make_job(source, preset=preset, seed=seed) for source in sources]
    return build(jobs, Path(output_dir), n_jobs=n_jobs, render=render)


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
    jobs: Sequence[Job],
    output: Path,
    *,
    n_jobs: int = -1,
    render: bool = True,
    configure: Callable[[Path, Sequence[Job]], None] = _reports_only,
) -> Path:
    """Run, render and publish. `configure` writes `_quarto.yml`, and may add further pages."""
    if n_jobs == 0:
        raise ValueError("The number of jobs cannot be 0. Use -1 for all cores.")
    check_jobs(jobs)
    check_output(output)
    with tempfile.TemporaryDirectory(prefix="fairnotes-") as scratch:
        project = Path(scratch).resolve()
        failed = run_reports(jobs, project, n_jobs)
        causes = "".join(f"\n  {job.name}: {cause}" for job, cause in failed.items())
        if len(failed) == len(jobs):
            raise ReportError(f"No report could be built.{causes}")
        for job in failed:
            shutil.rmtree(project / job.folder)
        built = [job for job in jobs if job not in failed]
        shutil.copytree(THEME, project / "_theme")
        configure(project, built)
        publish(_render(project, built, output) if render else project, output)
    if failed:
        raise ReportError(f"The other reports are in {output}, but these failed:{causes}")
    return output


def _render(project: Path, jobs: Sequence[Job], output: Path) -> Path:
    print("Rendering the pages with Quarto", file=sys.stderr)
    try:
        site = _quarto.render(project)
    except ReportError as error:
        for leftover in (".quarto", "_site"):
            shutil.rmtree(project / leftover, ignore_errors=True)
        raise ReportError(f"{error}\n{_keep_notebooks(project, output)}") from None
    for job in jobs:
        pages = shutil.ignore_patterns("*.qmd")
        shutil.copytree(
            project / job.folder, site / job.folder, ignore=pages, dirs_exist_ok=True
        )
    return site


def _keep_notebooks(project: Path, output: Path) -> str:
    """Save what was computed. An earlier site stays whole, so then it goes beside that."""
    if (output / "index.html").exists():
        output = output.resolve().with_name(f"{output.resolve().name}-notebooks")
    try:
        publish(project, output)
    except ValueError:  # that folder is somebody else's
        output = Path(tempfile.mkdtemp(prefix=f"{output.name}-", dir=output.parent))
        publish(project, output)
    return f"The executed notebooks and their results are in {output}."
