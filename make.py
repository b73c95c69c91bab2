"""Set up `.venv` and run a task in it. Needs only Python 3.11 or later, with pip.

python make.py site        build the whole website into _site/
python make.py test        lint, type-check, run every notebook and all tests
python make.py lab         open the notebooks in JupyterLab
python make.py reproduce   check both papers by their full protocols
python make.py export      write the modules from the notebooks, after editing one
python make.py calibrate   measure false alarms and power in long simulations
python make.py hiding      measure LFR and its certificate by the full protocol

Further arguments go to the task, as in `python make.py site --preset quick`.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {  # each step is a module with its arguments
    "site": [["tools.site"]],
    "test": [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["tools.export", "--check"],
        ["pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"],
    ],
    "lab": [["jupyterlab", "--notebook-dir", "nbs"]],
    "reproduce": [["tools.reproduce"]],
    "export": [["tools.export"]],
    "calibrate": [["benchmarks.calibration"]],
    "hiding": [["benchmarks.hiding"]],
}


def run(*arguments: str) -> int:
    return subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT).returncode


def install() -> None:
    """Install the package and its tools, unless that was done from the same files before."""
    wanted = b"".join(
        (ROOT / name).read_bytes() for name in ["pyproject.toml", "constraints.txt"]
    )
    digest, stamp = hashlib.sha256(wanted + bytes(ROOT)).hexdigest(), VENV / "installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing fairnotes and its tools into .venv", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    packages = ["--quiet", "--constraint", "constraints.txt", "--editable", ".[dev]"]
    # uv is several times quicker, but does not read pip's settings. So pip is the fallback.
    quick = ["uv", "pip", "install", "--python", str(PYTHON), "--compile-bytecode", *packages]
    if (run("pip", "install", "--quiet", "uv") or run(*quick)) and run(
        "pip", "install", *packages
    ):
        sys.exit("The installation failed. pip's messages above say why.")
    stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("fairnotes needs Python 3.11 or later.")
    if not arguments or arguments[0] not in TASKS:
        print(__doc__)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    install()
    *steps, last = TASKS[arguments[0]]
    for step in [*steps, [*last, *arguments[1:]]]:
        print(">", *step, flush=True)
        if status := run(*step):
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
