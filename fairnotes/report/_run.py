"""Run the templates for each dataset, into a folder of executed notebooks and results."""

import itertools
import pickle
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from joblib import effective_n_jobs

from .._core.errors import UnsuitableData
from . import _results
from ._cluster import SCHEDULER_VARIABLE
from ._errors import CellError, ReportError
from ._jobs import Job, Options
from ._kernel import Kernel, Runner
from ._page import JOB_VARIABLE
from ._reuse import build_key, mark_complete, reuse
from ._scratch import scratch
from ._sections import SUMMARY, Section


class Run:
    """The notebooks of one build. They are written to `project`, and will end up in `output`."""

    def __init__(self, jobs: Sequence[Job], project: Path, output: Path, how: Options) -> None:
        self._jobs, self._project, self._output, self._how = jobs, project, output, how
        self._runner, self._step, self._start = Runner(), itertools.count(1), time.monotonic()

    def all(self) -> list[str]:
        """Write each job's folder. Return what crashed."""
        keys = {job: self._begin(job) for job in self._jobs}
        stale = [job for job in self._jobs if not self._reused(job, keys[job])]
        stale.sort(key=lambda job: -job.data.X.size)  # so that the longest does not start last
        self._total = sum(len(job.pages) for job in stale)
        cores = effective_n_jobs(self._how.n_jobs)
        workers = max(1, min(cores, len(stale)))
        with ThreadPoolExecutor(workers) as pool:
            try:
                crashes = list(
                    pool.map(lambda job: self._job(job, keys[job], cores // workers), stale)
                )
            finally:
                self._runner.stop()
        return [crash for found in crashes for crash in found]

    def _begin(self, job: Job) -> str:
        folder = self._project / job.folder
        folder.mkdir()
        header = _results.header(job, job.source(self._output))
        _results.write(folder, header)
        return build_key(header, job)

    def _reused(self, job: Job, key: str) -> bool:
        if found := reuse(self._project / job.folder, key, self._output):
            sys.stderr.write(f"{job.name} is unchanged, and keeps its results.\n")
        return found

    def _job(self, job: Job, key: str, n_jobs: int) -> list[str]:
        folder = self._project / job.folder
        summary_last = sorted(job.pages, key=lambda section: section.name == SUMMARY)
        source = {"dataset": None} | job.source(self._output)
        parameters = source | job.settings() | {"n_jobs": n_jobs}
        with scratch() as private:  # the rows must not reach the output
            admitted = (replace(job, data=job.admitted.data), job.admitted)
            (path := private / "job.pickle").write_bytes(pickle.dumps(admitted))
            handed = {JOB_VARIABLE: str(path), SCHEDULER_VARIABLE: self._how.scheduler or ""}
            handed["FAIRNOTES_PHONE_FIGURES"] = "1"
            with self._runner.kernel(folder, **handed) as kernel:
                crashes = [self._section(job, one, kernel, parameters) for one in summary_last]
        if not any(crashes):
            mark_complete(folder, key)
        return [f"{job.name}: {crash}" for crash in crashes if crash]

    def _section(
        self, job: Job, section: Section, kernel: Kernel, parameters: Mapping[str, Any]
    ) -> str:
        """Run one notebook. If it cannot run, the results say why; a crash is also returned."""
        self._runner.check()
        clock = time.strftime("%H:%M:%S", time.gmtime(time.monotonic() - self._start))
        step, name = f"[{next(self._step):2}/{self._total}]", section.name
        sys.stderr.write(f"{step} {clock}  {job.name}: {name}\n")
        folder = self._project / job.folder
        try:
            notebook = kernel.run(section.path, {**parameters, "section": name})
        except ReportError as error:
            self._runner.check()
            refused = isinstance(error, CellError) and error.kind == UnsuitableData.__name__
            # Any other message may hold paths, and so goes to the terminal alone.
            reason = (
                getattr(error, "message", "") if refused else "An unexpected error occurred."
            )
            _results.skip(folder, name, reason)
            sys.stderr.write(f"        {job.name}: {name} could not run. {reason}\n")
            return "" if refused else str(error)
        nbformat.write(notebook, folder / f"{name}.ipynb")
        return ""
