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
from ._handing_over import import_path, packed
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
def _echoed(told: Path, start: str) -> Iterator[None]:
    """While a section runs, say now and then how far its present step has come."""

    def echo() -> None:
        while not done.wait(_PATIENCE):
            if text := told.read_text("utf-8"):
                sys.stderr.write(f"{start} ({text})\n")

    told.write_text("")
    done = threading.Event()
    (thread := threading.Thread(target=echo, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _awaited(future: Future[list[str]]) -> list[str]:
    """Its result. A wait without an end would miss a Ctrl-C that another thread was handed."""
    while not wait([future], timeout=0.5).done:
        pass
    return future.result()


def _longest_first(sections: Sequence[Section], n_rows: int) -> list[str]:
    """The order in which two kernels end at about the same time. The rest follow as they are read.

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

    def _job(self, job: Job, key: str, n_jobs: int) -> list[str]:
        folder = self._project / job.folder
        light = job.data.features is None or job.data.y is None  # nothing is fitted
        beside = sum(section.after is not None for section in job.pages)
        lanes = 1 if self._how.scheduler or light or beside < 2 else min(n_jobs, 2)
        parameters = {"dataset": None} | job.source(self._output) | job.settings()
        parameters["n_jobs"] = n_jobs // lanes

        def lane(number: int) -> list[str]:
            told = private / f"progress-{number}"
            own = handed | {PROGRESS_VARIABLE: str(told)}
            with (
                self._runner.kernel(folder, **own) as kernel,
                closing(queue.take()) as sections,
            ):
                return [self._section(job, one, kernel, parameters, told) for one in sections]

        with scratch() as private, ThreadPoolExecutor(lanes) as pool:
            gate = job.gate()
            path = private / _JOB  # the rows must not reach the output
            path.write_bytes(packed((replace(job, data=gate.admitted.data), gate)))
            handed = {JOB_VARIABLE: str(path), SCHEDULER_VARIABLE: self._how.scheduler or ""}
            handed["FAIRNOTES_PHONE_FIGURES"] = "1"
            if job.estimator is None:
                handed[MEMORY_VARIABLE] = str(steps_folder(self._output, job.folder) or "")
            else:  # no key could tell whether the user's code has changed
                handed |= import_path()
            first = _longest_first(job.pages, len(job.data.X)) if lanes > 1 else []
            queue = SectionQueue(job.pages, first, partial(_results.running, str(path)))
            crashes = [crash for found in pool.map(lane, range(lanes)) for crash in found]
        results = _results.read(folder)  # the order in which they finished must leave no trace
        stored, names = results["sections"], [one.name for one in in_running_order(job.pages)]
        results["sections"] = {name: stored[name] for name in names if name in stored} | stored
        if warnings := warnings_on(gate.admitted.data):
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
        told: Path,
    ) -> str:
        """Run one notebook. If it cannot run, the results say why; a crash is also returned."""
        self._runner.check()
        clock = time.strftime("%H:%M:%S", time.gmtime(time.monotonic() - self._start))
        step, name = f"[{next(self._step):2}/{self._total}]", section.name
        sys.stderr.write(f"{step} {clock}  {job.name}: {name}\n")
        folder = self._project / job.folder
        try:
            with _echoed(told, f"        {job.name}: {name}"):
                notebook = kernel.run(section.path, {**parameters, "section": name})
        except ReportError as error:
            self._runner.check()
            refused = isinstance(error, CellError) and error.kind == UnsuitableData.__name__
            # Any other message may hold paths, and so goes to the terminal alone.
            reason = (
                getattr(error, "message", "") if refused else "An unexpected error occurred."
            )
            with _results.lock(str(told.with_name(_JOB))):
                _results.skip(folder, name, reason)
            sys.stderr.write(f"        {job.name}: {name} could not run. {reason}\n")
            return "" if refused else str(error)
        nbformat.write(notebook, folder / f"{name}.ipynb")
        return ""
