"""Put a finished site in place, without losing the previous one or anybody's files."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

_MANIFEST = ".fairnotes-files.json"


def check_output(output: Path) -> None:
    """Refuse a place that is neither new, nor empty, nor made by fairnotes."""
    if output.exists() and not output.is_dir():
        raise ValueError(f"{output} is a file. Name a folder for the report.")
    if output.exists() and any(output.iterdir()) and not is_report(output):
        raise ValueError(
            f"The folder {output} holds files that fairnotes did not make, and is left as it is. "
            "Name a new or empty folder."
        )
    if output.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise ValueError(
            "The report replaces its folder, so it cannot go into the one you are working in. "
            "Name a folder inside it."
        )


def is_report(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def _files(folder: Path) -> set[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in paths}


def publish(source: Path, output: Path) -> None:
    """Replace `output` with a copy of `source`. What a user added or edited there is kept."""
    check_output(output)
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fairnotes-", dir=output.parent) as scratch:
        new, old = Path(scratch) / "new", Path(scratch) / "old"
        shutil.copytree(source, new)
        made = {name: _digest(new / name) for name in sorted(_files(new))}
        (new / _MANIFEST).write_text(json.dumps(made), "utf-8")
        if (output / _MANIFEST).exists():
            _carry_over(output, new)
        try:
            if output.exists():
                output.rename(old)
            new.rename(output)
        finally:
            if old.exists() and not output.exists():
                old.rename(output)


def _digest(path: Path) -> str:
    return "" if path.is_symlink() else hashlib.sha256(path.read_bytes()).hexdigest()


def untouched(site: Path, start: str, endings: tuple[str, ...]) -> list[str]:
    """The files that a build made with such names; or none, if any was edited or removed since."""
    try:
        made = json.loads((site / _MANIFEST).read_text("utf-8"))
        names = [name for name in made if name.startswith(start) and name.endswith(endings)]
        whole = all(".." not in name and made[name] == _digest(site / name) for name in names)
    except (OSError, ValueError):
        return []
    return names if whole else []


def _carry_over(old: Path, new: Path) -> None:
    made = json.loads((old / _MANIFEST).read_text("utf-8"))
    for folder in old.rglob("*"):  # git, for one, needs its empty folders
        if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
            (new / folder.relative_to(old)).mkdir(parents=True, exist_ok=True)
    for name in sorted(_files(old) - {_MANIFEST}, key=made.__contains__):
        if name in made and made[name] == _digest(old / name):
            continue
        target = new / name
        while target.exists():  # the new site has a file of this name too
            target = target.with_stem(f"{target.stem}-yours")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old / name, target, follow_symlinks=False)
