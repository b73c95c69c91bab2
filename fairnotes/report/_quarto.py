"""Find Quarto, or install it once into the user's cache, and run it."""

import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from .._base.files import cache_folder
from ._errors import ReportError
from ._processes import kill_tree
from ._scratch import scratch

VERSION = "1.9.38"
# The Typst in 1.6 lacks `block(sticky:)`, which our PDF needs. 1.3 also lets a table's text read
# environment variables.
OLDEST = (1, 7)
_ADVICE = (
    "Install Quarto 1.7 or later from https://quarto.org/docs/get-started/, so that `quarto` is on "
    "your PATH. Then build again."
)
# A process of its own, because rattler needs an event loop and a notebook already runs one.
_INSTALL = """
import asyncio, os, pathlib, sys
from rattler import Client, Config, Gateway, VirtualPackage, install, solve

async def main(spec, prefix, downloads, settings=None):
    client = Client.from_config(Config.load_from_files([settings])) if settings else None
    gateway = Gateway(cache_dir=pathlib.Path(downloads, "index"), client=client)
    system = VirtualPackage.detect()
    records = await solve(["conda-forge"], [spec], gateway, virtual_packages=system)
    packages = pathlib.Path(downloads, "packages")
    await install(records, prefix, cache_dir=packages, client=client, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)
"""


@cache
def _version_of(program: str) -> tuple[int, ...]:
    """Return a program's major and minor version, or nothing if it does not say."""
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.match(rb"\s*(\d+)\.(\d+)", printed)
    return tuple(map(int, found.groups())) if found else ()


def find_quarto() -> tuple[str, dict[str, str]]:
    """Return the program, and the environment that it needs."""
    why = "Quarto was not found."
    program = shutil.which("quarto")
    if program:
        version = _version_of(program)
        if version >= OLDEST:
            return program, dict(os.environ)
        if version:
            number = ".".join(map(str, version))
            why = f"The Quarto on your PATH is version {number}, which is too old."
        else:
            why = "The Quarto on your PATH does not run."
    home = cache_folder()
    prefix = home / f"quarto-{VERSION}"
    try:
        if not (prefix / "complete").exists():
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "quarto.lock"):
                if not (prefix / "complete").exists():
                    _install(prefix, why)
    except OSError as error:
        raise ReportError(f"{why} Ours could not be installed: {error}\n{_ADVICE}") from error
    return _activate(prefix)


def _install(prefix: Path, why: str) -> None:
    if sys.platform == "linux" and platform.machine() != "x86_64":
        raise ReportError(f"{why} conda-forge has none for Linux on this processor.\n{_ADVICE}")
    print(
        f"{why} Installing {VERSION} from conda-forge into {prefix}. This happens once: about "
        "120 MB to download, and 480 MB on disk.",
        file=sys.stderr,
    )
    shutil.rmtree(prefix, ignore_errors=True)
    settings = os.environ.get("FAIRNOTES_RATTLER_CONFIG")
    with scratch(str(prefix.parent)) as downloads:
        arguments = [f"quarto=={VERSION}", str(prefix), str(downloads)]
        if settings:
            arguments.append(settings)
        command = [sys.executable, "-P", "-c", _INSTALL, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        shutil.rmtree(prefix, ignore_errors=True)
        cause = (done.stderr.strip().splitlines() or ["no reason was given"])[-1]
        raise ReportError(f"{why} Ours could not be installed: {cause}\n{_ADVICE}")
    (prefix / "complete").touch()


def _activate(prefix: Path) -> tuple[str, dict[str, str]]:
    """Return conda's Quarto, and the variables by which its activation scripts find its parts."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("QUARTO_")}
    scripts = (prefix / "etc/conda/activate.d").glob("*.bat" if os.name == "nt" else "*.sh")
    for script in scripts:
        pattern = r'^\s*(?:export|@?set) "?((?:QUARTO|DENO)_\w+)="?(.*?)"?\s*$'
        env.update(re.findall(pattern, script.read_text(encoding="utf-8"), re.M | re.I))
    if "DENO_DOM_PLUGIN" in env:  # Quarto's own script names a folder of the build machine
        env["QUARTO_DENO_DOM"] = env["DENO_DOM_PLUGIN"]
    folders = os.pathsep.join(str(prefix / name) for name in ["bin", "Library/bin", "Scripts"])
    env["PATH"] = folders + os.pathsep + env.get("PATH", "")
    program = shutil.which("quarto", path=folders)
    if not program:
        raise ReportError(f"The copy of Quarto in {prefix} is damaged. Delete that folder.")
    return program, env


@contextmanager
def running(folder: Path, *files: str) -> Iterator[None]:
    """Start to render these files, or else the project in the folder. Leaving waits for the end."""
    program, env = find_quarto()
    command = [program, "render", *files, "--no-execute"]
    with TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        try:
            yield
            # On Windows, Ctrl-C ends a sleep, but not a wait for a process.
            while process.poll() is None:
                time.sleep(0.05)
        except BaseException:
            kill_tree(process.pid)
            process.wait()
            raise
        output.seek(0)
        log = output.read().decode(errors="replace")
    if process.returncode:
        log = re.sub(r"\x1b\[[0-9;]*m", "", log)  # the codes that colour a terminal's text
        raise ReportError("Quarto failed:\n" + "\n".join(log.splitlines()[-15:]))


def run(folder: Path, *files: str) -> None:
    """Render these files, or else the project in the folder, and wait for the end."""
    with running(folder, *files):
        pass
