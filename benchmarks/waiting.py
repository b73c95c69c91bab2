"""How long a user waits for a report, beside the last release: `python make.py waiting`.

Both versions run on this interpreter, one after the other, each as the command that a user types.
Memory is the peak resident size of all its processes together.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.scale import people

ROOT = Path(__file__).parents[1]
RELEASE = "c063758"  # version 0.3.0
RELEASED = "the released time"
OWN = "--target y --sensitive sex"
CALL = """
import time
from pathlib import Path
from fairnotes import analyse, compare_policies, load_dataset
data = load_dataset("compas")
start = time.monotonic()
{}
Path("seconds").write_text(str(time.monotonic() - start))
"""
_SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)


def compile_code(folder):
    """As an installation does. Otherwise each kernel may have to."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)


@cache
def released_code():
    command = ["git", "archive", RELEASE, "fairnotes"]
    packed = subprocess.check_output(command, cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(FOLDER / "released", filter="data")
    compile_code(FOLDER / "released")
    return str(FOLDER / "released")


def watch(pid, running, every=0.25):
    """The seconds and the peak bytes of a process with its children, for as long as it runs."""
    start, peak, last = time.monotonic(), 0, -np.inf
    while running():
        if time.monotonic() - last >= every:  # asking often would slow a busy machine
            last = time.monotonic()
            with suppress(psutil.Error):
                family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
        time.sleep(0.02)
    return time.monotonic() - start, peak


def show(title, seconds, peak, released):
    title = f"{title}, released" if released else title
    print(f"{title:44}{seconds:7.1f} s {peak / 1e9:5.2f} GB", flush=True)


def run(*arguments, released=False, folder=FOLDER):
    """Return the seconds and the peak bytes of Python with these arguments."""
    env = os.environ | ({"PYTHONPATH": released_code()} if released else {})
    with tempfile.TemporaryFile() as log:
        options = {"cwd": folder, "env": env, "stdout": log, "stderr": log}
        with subprocess.Popen([sys.executable, *arguments], **options) as process:
            seconds, peak = watch(process.pid, lambda: process.poll() is None)
        log.seek(0)
        said = log.read().decode(errors="replace")
    if process.returncode or "could not run" in said:
        sys.exit(f"{said}\nIt failed after {seconds:.1f} s.")
    return seconds, peak


def timed(title, *arguments, released=False):
    seconds, peak = run(*arguments, released=released)
    show(title, seconds, peak, released)
    return seconds


def called(title, call, released):
    """Return the seconds of a call on COMPAS, without those of the imports."""
    _, peak = run("-c", CALL.format(call), released=released)
    seconds = float((FOLDER / "seconds").read_text())
    show(title, seconds, peak, released)
    return seconds


def report(name, flags="", *, released=False, title=None):
    words = ["-m", "fairnotes", "report", name, "-o", f"out-{name}-{released}", *flags.split()]
    return timed(title or name, *words, released=released)


def compare(seconds, other, words):
    print(f"  {seconds / other:.2f} of {words}", flush=True)


def beside_release(name, flags=""):
    compare(seconds := report(name, flags), report(name, flags, released=True), RELEASED)
    return seconds


def saved(name, table):
    table.to_csv(FOLDER / f"{name}.csv", index=False)
    return f"{name}.csv"


def bundled(name):
    first = beside_release(name)
    compare(report(name, title="Its rebuild"), first, "the first build")
    for flags in ["--max-gap 0.05", "--max-gap 0.05 --people clients"]:
        compare(report(name, flags, title=f"Then {flags}"), first, "the first build")


def audit():
    file = saved("audit", people(100_000)[["sex", "race", "y"]])
    flags = "--decisions y --sensitive sex --sensitive race"
    seconds = timed("fairnotes audit", "-m", "fairnotes", "audit", file, *flags.split())
    report(file, flags)
    compare(seconds, report(file, flags, released=True), "the released report's time")


def call_beside_release(title, call):
    compare(called(title, call, False), called(title, call, True), RELEASED)


def policies():
    call_beside_release("compare_policies on COMPAS", "compare_policies(data, random_state=0)")


def analyse():
    call_beside_release("analyse on COMPAS, quick", "analyse(data, preset='quick')")


def suite(commit):
    """Return the seconds of `python make.py test` in a clean clone, once that is installed."""
    clone = FOLDER / f"clone-{commit}"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    run("-c", "import make; make.install(make.ROOT / '.venv')", folder=clone)
    seconds, peak = run("make.py", "test", folder=clone)
    show("make.py test", seconds, peak, commit == RELEASE)
    return seconds


def tests():
    compare(suite("HEAD"), suite(RELEASE), RELEASED)


def wide():
    rng = np.random.default_rng(0)
    tables = {
        "1500-numbers": rng.normal(size=(3000, 1500)).round(3),
        "200-categories": rng.integers(50, size=(3000, 200)),
    }
    for name, values in tables.items():
        signal = values[:, :5].sum(axis=1)
        noisy = signal + signal.std() * rng.normal(size=(2, len(values))) * [[1], [3]]
        y, sex = noisy > signal.mean()
        table = pd.DataFrame(values).add_prefix("x")
        table = table.map("level{}".format) if values.dtype.kind == "i" else table
        table = table.assign(y=y.astype(int), sex=np.where(sex, "f", "m"))
        beside_release(saved(name, table), f"{OWN} --preset quick")


def million():
    beside_release(saved("million", people(1_000_000)), OWN)


def main():
    parts = {name: partial(bundled, name) for name in ["german", "compas", "adult"]}
    parts |= {part.__name__: part for part in [audit, policies, analyse, wide, million]}
    usual = list(parts)
    parts["tests"] = tests  # it takes an hour, and so has to be asked for
    parser = argparse.ArgumentParser(prog="python make.py waiting", description=__doc__)
    parser.add_argument("parts", nargs="*", default=usual, help=", ".join(parts))
    asked = parser.parse_args().parts
    compile_code(ROOT / "fairnotes")
    report("berkeley", title="A first build, to fill the caches")
    for part in asked:
        parts[part]()


if __name__ == "__main__":
    main()
