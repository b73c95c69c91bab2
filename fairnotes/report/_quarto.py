"""Find Quarto, or install it once into the user's cache, and run it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from .._core.cache import cache_folder
from ._errors import ReportError
from ._processes import kill_tree

VERSION = "1.9.38"
_ADVICE = (
    "Install Quarto from https://quarto.org/docs/get-started/, or with "
    "`conda install -c conda-forge quarto`, so that `quarto` is on your PATH. Then build again."
)
# A process of its own, because rattler needs an event loop and a notebook already runs one.
_INSTALL = """
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(spec, prefix):
    records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)
"""


def find_quarto() -> tuple[str, dict[str, str]]:
    """The program, and the environment that it needs."""
    if found := shutil.which("quarto"):
        return found, dict(os.environ)
    cache = cache_folder()
    prefix = cache / f"quarto-{VERSION}"
    try:
        if not (prefix / "complete").exists():
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "quarto.lock"):
                if not (prefix / "complete").exists():
                    _install(prefix)
    except OSError as error:
        raise ReportError(f"Quarto could not be installed: {error}\n{_ADVICE}") from error
    return _activate(prefix)


def _install(prefix: Path) -> None:
    print(
        f"Quarto was not found. Installing {VERSION} from conda-forge into {prefix}. This happens "
        "once: about 120 MB to download, and 480 MB on disk.",
        file=sys.stderr,
    )
    shutil.rmtree(prefix, ignore_errors=True)
    command = [sys.executable, "-c", _INSTALL, f"quarto=={VERSION}", str(prefix)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        shutil.rmtree(prefix, ignore_errors=True)
        cause = (done.stderr.strip().splitlines() or ["no reason was given"])[-1]
        raise ReportError(f"Quarto could not be installed: {cause}\n{_ADVICE}")
    (prefix / "complete").touch()


def _activate(prefix: Path) -> tuple[str, dict[str, str]]:
    """conda's build of Quarto finds its parts through the variables of its activation scripts."""
    env = dict(os.environ)
    scripts = (prefix / "etc/conda/activate.d").glob("*.bat" if os.name == "nt" else "*.sh")
    for script in scripts:
        pattern = r'^\s*(?:export|@?set) "?((?:QUARTO|DENO)_\w+)="?(.*?)"?\s*$'
        env.update(re.findall(pattern, script.read_text(encoding="utf-8"), re.M | re.I))
    if "DENO_DOM_PLUGIN" in env:  # Quarto's own script names a folder of the build machine
        env["QUARTO_DENO_DOM"] = env["DENO_DOM_PLUGIN"]
    folders = os.pathsep.join(str(prefix / name) for name in ["bin", "Library/bin", "Scripts"])
    env["PATH"] = folders + os.pathsep + env.get("PATH", "")
    if not (program := shutil.which("quarto", path=folders)):
        raise ReportError(f"The copy of Quarto in {prefix} is damaged. Delete that folder.")
    return program, env


def run(folder: Path, *files: str) -> None:
    """Render these files, or else the project in the folder."""
    program, env = find_quarto()
    command = [program, "render", *files, "--no-execute"]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            log = process.communicate()[0].decode(errors="replace")
        except BaseException:
            kill_tree(process.pid)
            raise
    if process.returncode:
        raise ReportError("Quarto failed:\n" + "\n".join(log.splitlines()[-15:]))


def render(project: Path) -> Path:
    """Render a website project, and return the folder that holds the site."""
    run(project)
    site = project / "_site"
    for page in site.rglob("*.html"):
        # A browser refuses module scripts on a page that is opened from disk. None is needed.
        html = page.read_text(encoding="utf-8")
        html = re.sub(r'<script src="[^"]*" type="module"></script>\n', "", html)
        page.write_text(html, encoding="utf-8")
    return site
