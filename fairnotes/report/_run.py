"""Run the templates for each dataset, into a folder of executed notebooks and results."""

import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from joblib import effective_n_jobs

from .._base.errors import UnsuitableData
from .._base.progress import PROGRESS_VARIABLE
from . import _results
from ._cluster import SCHEDULER_VARIABLE
from ._errors import CellError, ReportError
from ._handing_over import import_path, pack
from ._jobs import Job, Options
from ._kernel import Kernel, Runner
from ._overview import warnings_on
from ._page import JOB_VARIABLE, MEMORY_VARIABLE
from ._reuse import build_key, mark_complete, reuse, steps_folder
from ._scratch import scratch
from ._section_queue import SectionQueue, in_running_order
from ._sections import Section

_JOB = "job.pickle"
_LARGE = 10_000  # rows
_PATIENCE = 15  # seconds between two lines on a long section


@contextmanager
def _echoed(progress_file: Path, start: str) -> Iterator[None]:
    """While a section runs, say now and then how far its present step has come."""

    def echo() -> None:
        while not done.wait(_PATIENCE):
            text = progress_file.read_text("utf-8")
            if text:
                sys.stderr.write(f"{start} ({text})\n")

    progress_file.write_text("")
    done = threading.Event()
    thread = threading.Thread(target=echo, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _awaited(future: Future[list[str]]) -> list[str]:
    """Return a future's result. One endless wait would miss a Ctrl-C sent to another thread."""
    while not wait([future], timeout=0.5).done:
        pass
    return future.result()


def _longest_first(sections: Sequence[Section], n_rows: int) -> list[str]:
    """Return the sections to start first, so that two kernels end at about the same time.

    Hiding reads the costs. On a small table it is the shorter, and must not start so early that it
    only waits for them.
    """
    awaited = [name for section in sections for name in section.after or []]
    if n_rows >= _LARGE:
        return [*awaited, "hide", "differences", "models"]
    return [*awaited, "differences", "models", "hide"]


class Run:
    """The notebooks of one build. They are written to `project`, and will end up in `output`.

    `on_complete` gets each report's folder, as soon as that has all of its results.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        project: Path,
        output: Path,
        how: Options,
        on_complete: Callable[[Path], None],
    ) -> None:
        self._jobs = jobs
        self._project = project
        self._output = output
        self._how = how
        self._on_complete = on_complete
        self._runner = Runner()
        self._step = itertools.count(1)
        self._start = time.monotonic()

    def all(self) -> list[str]:
        """Write each job's folder. Return what crashed."""
        keys = {job: self._begin(job) for job in self._jobs}
        changed = [job for job in self._jobs if not self._reuse(job, keys[job])]
        changed.sort(key=lambda job: -job.data.X.size)  # the longest must not start last
        self._total = sum(len(job.pages) for job in changed)
        cores = effective_n_jobs(self._how.n_jobs)
        workers = max(1, min(cores, len(changed)))
        with ThreadPoolExecutor(workers) as pool:
            try:
                running = [
                    pool.submit(self._job, job, keys[job], cores // workers) for job in changed
                ]
                crashes = list(map(_awaited, running))
            finally:
                self._runner.stop()
        return [crash for found in crashes for crash in found]

    def _begin(self, job: Job) -> str:
        """Start the job's folder. Return the key by which later builds will know its results."""
        folder = self._project / job.folder
        folder.mkdir()
        header = _results.header(job, job.source(self._output))
        _results.write(folder, header)
        return build_key(header, job)

    def _reuse(self, job: Job, key: str) -> bool:
        """Take the job's results from an earlier build. Return whether one had them."""
        folder = self._project / job.folder
        if not reuse(folder, key, self._output):
            return False
        sys.stderr.write(f"{job.name} is unchanged, and keeps its results.\n")
        self._on_complete(folder)
        return True

    def _n_kernels(self, job: Job, n_jobs: int) -> int:
        """Return 2 if a second kernel would save time, and else 1."""
        fits_nothing = job.data.features is None or job.data.y is None
        n_side_by_side = sum(section.after is not None for section in job.pages)
        if self._how.scheduler or fits_nothing or n_side_by_side < 2:
            return 1
        return min(n_jobs, 2)

    def _environment(self, job: Job, job_file: Path) -> dict[str, str]:
        """Return the variables from which a kernel's `Page` learns about the build."""
        variables = {
            JOB_VARIABLE: str(job_file),
            SCHEDULER_VARIABLE: self._how.scheduler or "",
            "FAIRNOTES_PHONE_FIGURES": "1",
        }
        if job.estimator is None:
            variables[MEMORY_VARIABLE] = str(steps_folder(self._output, job.folder) or "")
        else:  # no key could tell whether the user's code has changed
            variables |= import_path()
        return variables

    def _job(self, job: Job, key: str, n_jobs: int) -> list[str]:
        """Run all of a job's sections. Return what crashed."""
        folder = self._project / job.folder
        n_kernels = self._n_kernels(job, n_jobs)
        parameters = {"dataset": None} | job.source(self._output) | job.settings()
        parameters["n_jobs"] = n_jobs // n_kernels

        def run_kernel(number: int) -> list[str]:
            progress_file = private / f"progress-{number}"
            variables = environment | {PROGRESS_VARIABLE: str(progress_file)}
            with (
                self._runner.kernel(folder, **variables) as kernel,
                closing(queue.take()) as sections,
            ):
                return [
                    self._section(job, section, kernel, parameters, progress_file)
                    for section in sections
                ]

        crashes = []
        with scratch() as private, ThreadPoolExecutor(n_kernels) as pool:
            gate = job.gate()
            job_file = private / _JOB  # the rows must not reach the output
            pack((replace(job, data=gate.admitted.data), gate), job_file)
            environment = self._environment(job, job_file)
            first = _longest_first(job.pages, len(job.data.X)) if n_kernels > 1 else []
            queue = SectionQueue(job.pages, first, partial(_results.running, str(job_file)))
            for kernel_crashes in pool.map(run_kernel, range(n_kernels)):
                crashes += kernel_crashes
        results = _results.read(folder)  # the order in which they finished must leave no trace
        stored = results["sections"]
        names = [section.name for section in in_running_order(job.pages)]
        results["sections"] = {name: stored[name] for name in names if name in stored} | stored
        warnings = warnings_on(gate.admitted.data)
        if warnings:
            results["warnings"] = warnings
        _results.write(folder, results)
        if not any(crashes):
            mark_complete(folder, key)
            self._on_complete(folder)
        return [f"{job.name}: {crash}" for crash in crashes if crash]

    def _section(
        self,
        job: Job,
        section: Section,
        kernel: Kernel,
        parameters: Mapping[str, Any],
        progress_file: Path,
    ) -> str:
        """Run one notebook. If it cannot run, the results say why; a crash is also returned."""
        self._runner.check()
        clock = time.strftime("%H:%M:%S", time.gmtime(time.monotonic() - self._start))
        step = f"[{next(self._step):2}/{self._total}]"
        name = section.name
        sys.stderr.write(f"{step} {clock}  {job.name}: {name}\n")
        folder = self._project / job.folder
        try:
            with _echoed(progress_file, f"        {job.name}: {name}"):
                notebook = kernel.run(section.path, {**parameters, "section": name})
        except ReportError as error:
            self._runner.check()
            refused = isinstance(error, CellError) and error.kind == UnsuitableData.__name__
            # Any other message may hold paths, and so goes to the terminal alone.
            reason = (
                getattr(error, "message", "") if refused else "An unexpected error occurred."
            )
            with _results.lock(str(progress_file.with_name(_JOB))):
                _results.skip(folder, name, reason)
            sys.stderr.write(f"        {job.name}: {name} could not run. {reason}\n")
            return "" if refused else str(error)
        nbformat.write(notebook, folder / f"{name}.ipynb")
        return ""
