"""From a Quarto project to a site that works from disk."""

import hashlib
import json
import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from .._base.files import cache_folder
from . import _quarto
from ._scratch import scratch
from ._sliders import add_scripts

# In pages. Most reports with fewer run in one kernel, and two Quartos would need more memory.
_FEWEST_TO_HALVE = 8
_LINK_TO_A_SOURCE = r'(<(?:a|link) [^<>]*href=")([^":#]*)\.qmd(?=["#])'


def _for_keyboards(html: str) -> str:
    """Return the page with a link that skips the menus, and tables that keys can scroll."""
    skip = '<a class="skip" href="#quarto-document-content">Skip to the text</a>'
    html = re.sub(r"(?m)^<body\b[^>]*>", rf"\g<0>{skip}", html, count=1)
    return re.sub(r"<div class=.scroll.>", '<div class="scroll" tabindex="0">', html)


def _with_script(html: str) -> str:
    """Return the page with the little script that every page has."""
    script = (Path(__file__).parent / "theme" / "page.js").read_text(encoding="utf-8")
    return html.replace("</body>", f"<script>\n{script}</script>\n</body>")


def _offer_notebooks(html: str, source: Path, target: Path) -> None:
    """Write each notebook that the page offers as a script too, for page.js to save from disk."""
    for name in re.findall(r'<a href="([^"/\\]+\.ipynb)" download', html):
        notebook = source / unquote(name)
        if notebook.is_file():
            text = json.dumps(notebook.read_bytes().decode())
            script = f"document.currentScript.notebook = {text};\n"
            (target / f"{notebook.name}.js").write_text(script, encoding="utf-8")


@contextmanager
def _analysed_theme(project: Path) -> Iterator[None]:
    """Lend the project Quarto's last analysis of the theme, which saves over a second.

    Quarto keeps that inside a project, and each of ours is new. It finds what it kept by a hash
    of the theme's text, and so never uses a copy that is out of date.
    """
    in_project = project / ".quarto" / "project-cache"
    program, _ = _quarto.find_quarto()
    styles = [path.read_bytes() for path in sorted(project.glob("_theme/*.scss"))]
    key = hashlib.sha256(
        repr([program, Path(program).stat().st_mtime, styles]).encode()
    ).hexdigest()
    kept = cache_folder() / "themes" / key[:16]
    if kept.exists():
        shutil.copytree(kept, in_project, dirs_exist_ok=True)
    yield
    if kept.exists():
        return
    with suppress(OSError):  # the cache is read-only, or another build was first
        kept.parent.mkdir(parents=True, exist_ok=True)
        with scratch(str(kept.parent)) as draft:
            shutil.copytree(in_project, draft / "theme")
            (draft / "theme").rename(kept)


def _copy_without(project: Path, pages: Sequence[Path], copy: Path) -> None:
    shutil.copytree(project, copy, dirs_exist_ok=True)
    for page in pages:
        (copy / page.relative_to(project)).unlink()


def _render_in_halves(project: Path, pages: Sequence[Path]) -> None:
    """Give every other page to a second Quarto, since one keeps only one core busy.

    Each needs a project of its own. Given a list of files, Quarto would start anew for each.
    """
    home_first = sorted(pages, key=lambda page: len(page.parts))
    with scratch() as with_home, scratch() as without_home:
        _copy_without(project, home_first[1::2], with_home)
        _copy_without(project, home_first[0::2], without_home)
        with ExitStack() as both:
            for half in (with_home, without_home):
                both.enter_context(_analysed_theme(half))
                both.enter_context(_quarto.running(half))
        # Quarto makes up a home page where there is none, so the real one must come last.
        for half in (without_home, with_home):
            shutil.copytree(half / "_site", project / "_site", dirs_exist_ok=True)


def _link_the_halves(html: str, folder: Path) -> str:
    """Return the page with its links to the other half as one Quarto would have written them.

    `folder` is the page's place in the site.
    """
    up_to_the_site = "/".join(".." for _ in folder.parts) or "."

    def link(found: re.Match[str]) -> str:
        start_of_tag, source = found.groups()
        in_the_site = posixpath.normpath(f"{folder.as_posix()}/{source}")
        return f"{start_of_tag}{up_to_the_site}/{in_the_site}.html"

    return re.sub(_LINK_TO_A_SOURCE, link, html)


def render(project: Path, *, may_halve: bool) -> Path:
    """Render a website project, and return the folder that holds the site.

    `may_halve` allows two Quartos. Neither sees the other's pages, so the project must have no
    search, and its menu must name each page itself.
    """
    pages = sorted(project.rglob("*.qmd"))
    in_halves = may_halve and len(pages) >= _FEWEST_TO_HALVE
    if in_halves:
        _render_in_halves(project, pages)
    else:
        with _analysed_theme(project):
            _quarto.run(project)
    site = project / "_site"
    for page in site.rglob("*.html"):
        html = page.read_text(encoding="utf-8")
        folder = page.parent.relative_to(site)
        if in_halves:
            html = _link_the_halves(html, folder)
        # A browser refuses module scripts on a page that is opened from disk. None is needed.
        html = re.sub(r'<script src="[^"]*" type="module"></script>\n', "", html)
        html = _with_script(_for_keyboards(html))
        _offer_notebooks(html, project / folder, page.parent)
        page.write_text(add_scripts(html, page, site), encoding="utf-8")
    return site
