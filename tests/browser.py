"""Open pages in Chromium, and collect what a reader would trip over."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urldefrag

import pytest
from playwright.sync_api import sync_playwright

# The first is the same engine without the browser's own windows, and is quicker.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    # No host but `served`'s can be reached. Playwright's routes would switch the cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


@contextmanager
def launched():
    """A running Chromium. While it runs, this thread can start no other event loop."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def new_page(browser, offline=True, **options):
    """A page that shares no cache, storage or setting with the browser's other pages."""
    with browser.new_context(offline=offline, **options) as context:
        yield context.new_page()


@contextmanager
def chromium(**options):
    """A page in a browser of its own."""
    with launched() as browser, new_page(browser, **options) as page:
        yield page


@contextmanager
def served(site):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def search(page, address, query):
    """The links that the site's search offers, best first."""
    page.goto(f"{address}/index.html")
    page.click("#quarto-search button")
    page.fill(".aa-Input", query)
    page.wait_for_selector(".aa-Item a[href]")
    return page.locator(".aa-Item a[href]").evaluate_all("links => links.map(a => a.href)")


def room_under_bar(page, selector):
    """Pixels from the top bar down to an element, once both have stopped moving."""
    page.wait_for_timeout(800)
    bar = page.locator("header.fixed-top").bounding_box()
    return page.locator(selector).first.bounding_box()["y"] - max(0, bar["y"] + bar["height"])


def faults(page, site, width=390, address=None):
    """Errors, dialogs, outside requests, dead links, missing alt text and sideways overflow."""
    found, root, links, anchors = [], f"{address or site.as_uri()}/", set(), set()
    page.on("console", lambda message: message.type == "error" and found.append(message.text))
    page.on("pageerror", lambda error: found.append(str(error)))
    page.on("dialog", lambda dialog: (found.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith((root, "data:")) or found.append(r.url))
    page.set_viewport_size({"width": width, "height": 800})
    for path in sorted(site.rglob("*.html")):
        url = root + quote(path.relative_to(site).as_posix())
        page.goto(url)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"{path} is too wide")
        if page.evaluate("[...document.images].some(image => !image.alt)"):
            found.append(f"{path} has an image with no alt text")
        links.update(page.evaluate("[...document.links].map(a => a.href)"))
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        anchors.update(f"{url}#{name}" for name in ids)
    for link in sorted(links):
        link = link.replace("/#", "/index.html#")  # a server gives that file for its folder
        target, anchor = urldefrag(link)
        if link.startswith((root, "file:")):
            there = link.startswith(root) and (site / unquote(target[len(root) :])).exists()
            found += [] if there and (not anchor or link in anchors) else [f"dead link {link}"]
    return found
