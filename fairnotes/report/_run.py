"""Run the templates for each dataset, into a folder of pages that is ready for Quarto."""

import itertools
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from joblib import effective_n_jobs

from . import _results
from ._errors import ReportError
from ._kernel import Runner
from ._markdown import heading, write_page
from ._page import TABLE_VARIABLE
from ._settings import Job
from ._text import escape_title

TEMPLATES = Path(__file__).parent / "templates"


def sections(job: Job) -> list[str]:
    """A report's templates, in reading order."""
    audit = [] if job.data.decisions is None else ["decisions"]
    return ["summary", "data", *audit, "differences", "models", "hide", "method"]


def _page_name(section: str) -> str:
    return "index.qmd" if section == "summary" else f"{section}.qmd"


def menu(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """The reports' entries in Quarto's sidebar."""
    return [
        {
            "section": escape_title(job.title),
            "contents": [
                {
                    "text": heading(nbformat.read(TEMPLATES / f"{name}.ipynb", as_version=4))[
                        0
                    ],
                    "href": f"{job.folder}/{_page_name(name)}",
                }
                for name in sections(job)
            ],
        }
        for job in jobs
    ]


def run_reports(jobs: Sequence[Job], project: Path, n_jobs: int) -> dict[Job, str]:
    """Write each job's folder and the home page. Return the jobs that failed, with the cause."""
    cores, runner = effective_n_jobs(n_jobs), Runner()
    workers = min(cores, len(jobs))
    step, total, start = (
        itertools.count(1),
        sum(map(len, map(sections, jobs))),
        time.monotonic(),
    )

    def announce(job: Job, section: str) -> None:
        clock = time.strftime("%H:%M:%S", time.gmtime(time.monotonic() - start))
        sys.stderr.write(f"[{next(step):2}/{total}] {clock}  {job.name}: {section}\n")

    failed = {}
    with ThreadPoolExecutor(workers) as pool:
        try:
            running = {
                job: pool.submit(_run_job, job, project, cores // workers, runner, announce)
                for job in sorted(jobs, key=lambda job: -job.data.X.size)
            }
            for job in jobs:
                try:
                    running[job].result()
                except ReportError as error:
                    failed[job] = str(error)
            parameters = {
                "folders": [job.folder for job in jobs if job not in failed],
                "failed": [job.title for job in failed],
            }
            home = runner.run(TEMPLATES / "home.ipynb", cwd=project, parameters=parameters)
        finally:
            runner.stop()
    title, subtitle = heading(home)
    write_page(home, project / "index.qmd", title=title, subtitle=subtitle)
    return failed


def _run_job(
    job: Job, project: Path, n_jobs: int, runner: Runner, announce: Callable[[Job, str], None]
) -> None:
    folder = project / job.folder
    folder.mkdir(parents=True)
    _results.start(folder, job)
    parameters = {"dataset": job.bundled, "preset": job.preset, "seed": int(job.seed)}
    with tempfile.TemporaryDirectory() as private:  # the rows must not reach the output
        table = Path(private) / "table.pickle"
        table.write_bytes(pickle.dumps(job.data))
        for section in sorted(sections(job), key=lambda name: name == "summary"):
            announce(job, section)
            notebook = runner.run(
                TEMPLATES / f"{section}.ipynb",
                cwd=folder,
                parameters=parameters | {"n_jobs": n_jobs},
                environment={TABLE_VARIABLE: str(table)},
            )
            nbformat.write(notebook, folder / f"{section}.ipynb")
            title = f"{escape_title(job.title)}: {heading(notebook)[0]}"
            write_page(notebook, folder / _page_name(section), title=title)
