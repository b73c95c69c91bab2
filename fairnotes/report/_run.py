"""Run the templates for each dataset, into a folder of pages that is ready for Quarto."""

import itertools
import pickle
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from joblib import effective_n_jobs

from . import _results
from ._errors import CellError, ReportError
from ._jobs import Job
from ._kernel import Runner
from ._markdown import front_matter, heading, write_page
from ._page import TABLE_VARIABLE
from ._text import escape, escape_title

TEMPLATES = Path(__file__).parent / "templates"


def sections(job: Job) -> list[str]:
    """A report's templates, in reading order."""
    audit = [] if job.data.decisions is None else ["decisions"]
    return ["summary", "data", *audit, "differences", "models", "hide", "method"]


def page_name(section: str) -> str:
    return "index.qmd" if section == "summary" else f"{section}.qmd"


def section_title(section: str) -> str:
    return heading(nbformat.read(TEMPLATES / f"{section}.ipynb", as_version=4))[0]


def menu(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """The reports' entries in Quarto's sidebar."""
    return [
        {
            "section": escape_title(job.title),
            "contents": [
                {"text": section_title(name), "href": f"{job.folder}/{page_name(name)}"}
                for name in sections(job)
            ],
        }
        for job in jobs
    ]


class Run:
    """The notebooks of one build. They are written to `project`, and will end up in `output`."""

    def __init__(self, jobs: Sequence[Job], project: Path, output: Path, *, pdf: bool) -> None:
        self._jobs, self._project, self._output, self._pdf = jobs, project, output, pdf
        self._runner, self._step, self._start = Runner(), itertools.count(1), time.monotonic()

    def all(self, n_jobs: int, unread: Sequence[str]) -> list[str]:
        """Write each job's folder and the home page. Return what crashed."""
        cores = effective_n_jobs(n_jobs)
        workers = min(cores, len(self._jobs))
        largest_first = sorted(self._jobs, key=lambda job: -job.data.X.size)
        with ThreadPoolExecutor(workers) as pool:
            try:
                crashes = list(
                    pool.map(self._job, largest_first, itertools.repeat(cores // workers))
                )
                self._home(unread)
            finally:
                self._runner.stop()
        return [crash for found in crashes for crash in found]

    def _home(self, unread: Sequence[str]) -> None:
        parameters = {
            "folders": [job.folder for job in self._jobs],
            "failed": [Path(name).name for name in unread],
            "pdf": self._pdf,
        }
        home = self._runner.run(
            TEMPLATES / "home.ipynb", cwd=self._project, parameters=parameters
        )
        title, subtitle = heading(home)
        write_page(home, self._project / "index.qmd", title=title, subtitle=subtitle)

    def _job(self, job: Job, n_jobs: int) -> list[str]:
        folder, source = self._project / job.folder, job.source(self._output)
        folder.mkdir()
        _results.start(folder, job, source)
        parameters = {
            "dataset": source,
            "preset": job.preset,
            "seed": int(job.seed),
            "n_jobs": n_jobs,
        }
        with tempfile.TemporaryDirectory() as private:  # the rows must not reach the output
            table = Path(private) / "table.pickle"
            table.write_bytes(pickle.dumps(job.data))
            summary_last = sorted(sections(job), key=lambda name: name == "summary")
            crashes = [self._section(job, name, parameters, table) for name in summary_last]
        return [f"{job.name}: {crash}" for crash in crashes if crash]

    def _section(
        self, job: Job, section: str, parameters: Mapping[str, Any], table: Path
    ) -> str:
        """Write one page. If it cannot run, the page says why; a crash is also returned."""
        self._runner.check()
        total = sum(len(sections(one)) for one in self._jobs)
        clock = time.strftime("%H:%M:%S", time.gmtime(time.monotonic() - self._start))
        sys.stderr.write(f"[{next(self._step):2}/{total}] {clock}  {job.name}: {section}\n")
        folder = self._project / job.folder
        page, title = (
            folder / page_name(section),
            f"{escape_title(job.title)}: {section_title(section)}",
        )
        try:
            notebook = self._runner.run(
                TEMPLATES / f"{section}.ipynb",
                cwd=folder,
                parameters=parameters,
                environment={TABLE_VARIABLE: str(table)},
            )
        except ReportError as error:
            self._runner.check()
            # The library refuses unsuitable data with a ValueError. Other messages may hold paths.
            refused = isinstance(error, CellError) and error.kind == "ValueError"
            reason = (
                getattr(error, "message", "") if refused else "An unexpected error occurred."
            )
            _results.skip(folder, section, reason)
            notice = f"This section could not run. {escape(reason)}"
            notice = f"<div class='notice'>\n\n{notice}\n\n</div>"
            page.write_text(f"{front_matter(title=title)}\n{notice}\n", encoding="utf-8")
            sys.stderr.write(f"        {job.name}: {section} could not run. {reason}\n")
            return "" if refused else str(error)
        nbformat.write(notebook, folder / f"{section}.ipynb")
        write_page(notebook, page, title=title)
        return ""
