"""Run notebooks through papermill on this interpreter, whatever kernel they name."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbformat import NotebookNode

from ._errors import CellError, ReportError
from ._processes import kill_tree
from ._scratch import scratch

# Kernels run side by side, and spread their own work over processes. Threads would only compete.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_COMMAND = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
_KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--IPKernelApp.extra_extensions=fairnotes.report._kernel_start",
]
_SHUTDOWN_WAIT = 1.0  # seconds. Now and then a kernel hangs on its way out, with its work done
# A template of a user's own need not declare the parameters that it leaves to `Page`.
_UNDECLARED = ("Passed unknown parameter", "Input notebook does not")
_LONGEST_SOCKET_FOLDER = 70  # bytes. A socket's path may have about 100, of which we need 30


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(_UNDECLARED)


logging.getLogger("papermill").addFilter(_is_worth_logging)


def _short_folder() -> str | None:
    """Return a folder for sockets if the usual temporary one has too long a path, or else None."""
    too_long = len(bytes(Path(tempfile.gettempdir()).resolve())) > _LONGEST_SOCKET_FOLDER
    return "/tmp" if too_long and os.name == "posix" else None


class _Manager(AsyncKernelManager):
    """Needs no registered kernel, and remembers its clients so that they can be closed."""

    def __init__(self) -> None:
        super().__init__(shutdown_wait_time=_SHUTDOWN_WAIT)
        self.clients: list[Any] = []

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=_COMMAND, language="python", display_name="Python")

    def client(self, **options: Any) -> Any:
        self.clients.append(super().client(**options))
        return self.clients[-1]


class Kernel:
    """Runs notebooks in turn. They share no variable, but one process, whose imports are slow."""

    def __init__(self, runner: "Runner", cwd: Path, sockets: Path, env: dict[str, str]) -> None:
        self._runner = runner
        self._cwd = cwd
        self._sockets = sockets
        self._env = env
        self._manager: _Manager | None = None
        self._pid = 0

    def run(self, path: Path, parameters: Mapping[str, Any] | None = None) -> NotebookNode:
        """Return the executed notebook, with no trace of this machine's paths in its metadata."""
        self._runner.check()
        manager = self._manager or self._start()
        template = nbformat.read(path, as_version=4)
        template.cells.append(nbformat.v4.new_code_cell("%reset -f"))
        if template.nbformat_minor < 5:  # cells had no ids then
            del template.cells[-1]["id"]
        try:
            notebook: NotebookNode = papermill.execute_notebook(
                template,
                None,
                parameters=dict(parameters or {}),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=manager,
            )
        except papermill.PapermillExecutionError as error:
            self.close()  # its variables were not cleared
            raise CellError(path.name, error.ename, error.evalue) from error
        except RuntimeError as error:
            # The kernel did not start, or died. The next notebook gets another.
            self.close()
            raise ReportError(f"{path.name}: {error}") from error
        finally:
            while manager.clients:
                manager.clients.pop().stop_channels()
        del notebook.cells[-1]
        notebook.metadata["papermill"] = {"parameters": dict(parameters or {})}
        for cell in notebook.cells:
            if cell.cell_type == "code":  # warnings name the files that raised them
                cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
        return notebook

    def _start(self) -> _Manager:
        manager = _Manager()
        manager.connection_file = str(self._sockets / "kernel.json")
        if os.name == "posix":
            manager.transport = "ipc"
            manager.ip = str(self._sockets / "k")
        # A cell's errors arrive as messages. The stream has only the kernel's chatter.
        run_sync(manager.start_kernel)(
            cwd=str(self._cwd),
            env=self._env,
            stderr=subprocess.DEVNULL,
            extra_arguments=_KERNEL_OPTIONS,
        )
        self._manager = manager
        self._pid = getattr(manager.provisioner, "pid")  # noqa: B009
        self._runner.running.add(self._pid)
        self._runner.check()
        return manager

    def close(self) -> None:
        if self._manager is not None:
            run_sync(self._manager.shutdown_kernel)()
            self._runner.running.discard(self._pid)
            self._manager = None


class Runner:
    """Hands out kernels, to any number of threads, and can stop them all."""

    def __init__(self) -> None:
        self.running: set[int] = set()
        self._stopped = threading.Event()

    @contextmanager
    def kernel(self, cwd: Path, **environment: str) -> Iterator[Kernel]:
        with scratch() as private, scratch(_short_folder()) as sockets:
            own = {"IPYTHONDIR": str(private), "JOBLIB_TEMP_FOLDER": str(private)}
            own |= {"TQDM_DISABLE": "1", **_ONE_THREAD, **environment}
            kernel = Kernel(self, cwd, sockets, dict(os.environ) | own)
            try:
                yield kernel
            finally:
                kernel.close()

    def run(
        self,
        path: Path,
        *,
        cwd: Path,
        parameters: Mapping[str, Any] | None = None,
        **environment: str,
    ) -> NotebookNode:
        """Run one notebook in a kernel of its own, and return it."""
        with self.kernel(cwd, **environment) as kernel:
            return kernel.run(path, parameters)

    def check(self) -> None:
        if self._stopped.is_set():
            raise ReportError("The build was stopped.")

    def stop(self) -> None:
        """Kill the running kernels and their workers, and start no more."""
        self._stopped.set()
        for pid in list(self.running):
            kill_tree(pid)
