"""Run notebooks through papermill on this interpreter, whatever kernel they name."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode

from ._errors import CellError, ReportError
from ._processes import kill_tree

# Kernels run side by side, and spread their own work over processes. Threads would only compete.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_COMMAND = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]


class Runner:
    """Runs notebooks, from any number of threads, and can stop them all."""

    def __init__(self) -> None:
        self._kernels: set[int] = set()
        self._stopped = threading.Event()

    def run(
        self,
        path: Path,
        *,
        cwd: Path,
        parameters: Mapping[str, Any] | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> NotebookNode:
        """The executed notebook, with no trace of this machine's paths in its metadata."""
        self.check()
        started: list[int] = []
        with tempfile.TemporaryDirectory(prefix="fn") as scratch:
            try:
                notebook: NotebookNode = papermill.execute_notebook(
                    nbformat.read(path, as_version=4),
                    None,
                    parameters=dict(parameters or {}),
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    kernel_manager_class=self._manager(
                        cwd, scratch, environment or {}, started
                    ),
                )
            except papermill.PapermillExecutionError as error:
                raise CellError(path.name, error.ename, error.evalue) from error
            except RuntimeError as error:  # the kernel did not start, or died
                raise ReportError(f"{path.name}: {error}") from error
            finally:
                self._kernels.difference_update(started)
        notebook.metadata["papermill"] = {"parameters": dict(parameters or {})}
        for cell in notebook.cells:
            if cell.cell_type == "code":  # warnings name the files that raised them
                cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
        return notebook

    def check(self) -> None:
        if self._stopped.is_set():
            raise ReportError("The build was stopped.")

    def stop(self) -> None:
        """Kill the running kernels and their workers, and start no more."""
        self._stopped.set()
        for pid in list(self._kernels):
            kill_tree(pid)

    def _manager(
        self, cwd: Path, scratch: str, environment: Mapping[str, str], started: list[int]
    ) -> type[AsyncKernelManager]:
        runner = self
        env = {
            **os.environ,
            "TQDM_DISABLE": "1",
            "IPYTHONDIR": scratch,
            **_ONE_THREAD,
            **environment,
        }

        class Manager(AsyncKernelManager):
            @property
            def kernel_spec(self) -> KernelSpec:
                return KernelSpec(argv=_COMMAND, language="python", display_name="Python")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                if os.name == "posix" and len(scratch) < 90:  # a socket's path must be short
                    self.transport, self.ip = "ipc", str(Path(scratch) / "k")
                # A cell's errors arrive as messages. The stream has only the kernel's chatter.
                options |= {"cwd": str(cwd), "env": env, "stderr": subprocess.DEVNULL}
                await super().start_kernel(**options)
                started.append(getattr(self.provisioner, "pid"))  # noqa: B009
                runner._kernels.update(started)
                if runner._stopped.is_set():
                    runner.stop()

        return Manager
