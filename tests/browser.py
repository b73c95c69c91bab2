"""Open pages in Chromium, and collect what a reader would trip over."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        context = playwright.chromium.launch(executable_path=program, args=flags).new_context(
            offline=True
        )
        yield context.new_page()


def faults(page, site):
    """Errors, dialogs, outside requests, dead links, missing alt text and sideways overflow."""
    found = []
    page.on("console", lambda message: message.type == "error" and found.append(message.text))
    page.on("pageerror", lambda error: found.append(str(error)))
    page.on("dialog", lambda dialog: (found.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or found.append(r.url))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            found.append(f"{path} is too wide for a phone")
        found += page.evaluate("[...document.images].filter(i => !i.alt).map(i => i.src)")
        for link in map(urlparse, page.evaluate("[...document.links].map(a => a.href)")):
            if link.scheme == "file" and not Path(url2pathname(link.path)).exists():
                found.append(f"{path} links to {link.path}")
    return found
