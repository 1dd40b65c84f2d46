"""Opens reports in headless Chromium, as a phone and as a desktop, and fails on any fault.

Usage: check_page.py CONCLAVE [SCREENSHOTS]

It needs `chromium` on the PATH, and Playwright. The pages are the committed results, a study full of
hostile text, and one of 100,000 rows. Screenshots are saved in the folder SCREENSHOTS, if it is given.
"""

import csv
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page, Request, sync_playwright

RESULTS = Path(__file__).resolve().parent.parent / "results"
SCREENS = [(390, 844), (1280, 720)]
HOSTILE = "</pre></script><script>throw 1</script><img src=x onerror=alert(1)>" + "W" * 90
# A page of any size must leave the browser this little to lay out.
MOST_ELEMENTS = 20_000

# Every element that reaches beyond the screen, or holds more than it shows.
OVERFLOW = """() => [...document.querySelectorAll("html, body, body :not(svg *)")].filter((node) => {
    if (!node.checkVisibility()) return false;
    const box = node.getBoundingClientRect();
    const spills = node.localName != "input" && node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
    return box.left < -1 || box.right > document.documentElement.clientWidth + 1 || spills;
}).map((node) => node.outerHTML.slice(0, 120))"""

# Every text of a picture that its edge cuts off.
CLIPPED = """() => [...document.querySelectorAll("svg text")].filter((text) => {
    const [own, all] = [text, text.ownerSVGElement].map((node) => node.getBoundingClientRect());
    return own.left < all.left - 2 || own.right > all.right + 2 || own.top < all.top - 2
        || own.bottom > all.bottom + 2;
}).map((text) => text.textContent)"""

# How bright the page is, and its ink and that of its pictures, from 0 to 255.
BRIGHTNESS = """() => [["body", "backgroundColor"], ["body", "color"], ["svg text", "fill"]].map(
    ([node, part]) => Number(getComputedStyle(document.querySelector(node))[part].match(/\\d+/g)[1]))"""


def report(conclave: str, folder: Path, rows: Iterable[tuple[str, int, int]]) -> Path:
    """The page of made-up worst cases of these protocols, n and b. Every other one is a bracket."""
    with (RESULTS / "results.csv").open(encoding="utf-8") as file:
        model = next(row for row in csv.DictReader(file) if row["kind"] == "exact" and row["b"])
    source = folder.with_suffix(".csv")
    with source.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, model)
        writer.writeheader()
        for protocol, n, b in rows:
            ends = {"lower": n * b, "upper": n * b + n % 2, "formula": n * b + b % 3 - 1}
            writer.writerow(model | ends | {"protocol": protocol, "n": n, "b": b})
    subprocess.run([conclave, "report", source, "--out", folder], check=True, stdout=subprocess.DEVNULL)
    return folder / "index.html"


def faults_of_layout(page: Page, is_dark: bool, first_screen: list[str], height: int) -> Iterator[str]:
    yield from (f"overflow: {node}" for node in page.evaluate(OVERFLOW)[:3])
    yield from (f"clipped: {text}" for text in page.evaluate(CLIPPED)[:3])
    if page.locator("svg:not(:has(> title))").count():
        yield "a picture has no title"
    if page.locator("*").count() > MOST_ELEMENTS:
        yield "too many elements"
    paper, *inks = page.evaluate(BRIGHTNESS)
    if (paper < 128) != is_dark or any(abs(ink - paper) < 150 for ink in inks):
        yield f"the theme is not followed: {paper} under {inks}"
    for words in first_screen:
        box = page.locator("header").get_by_text(words).first.bounding_box()
        if box is None or box["y"] + box["height"] > height:
            yield f"not on the first screen: {words}"


def faults_of_lookup(page: Page, has_scripts: bool, query: str, value: str) -> Iterator[str]:
    if has_scripts:
        page.get_by_label("Search").fill(query)
        rows = page.locator("#search tbody tr").all_text_contents()
        if len(rows) != 1 or value not in rows[0]:
            yield f"searching for {query} gives {rows[:3]}"
    elif page.locator("#search").is_visible() or value not in (page.locator("#lines").text_content() or ""):
        yield "the values need a script"


def watch(page: Page, path: Path, found: list[str]) -> None:
    """Adds to `found` each script error, and each request for anything but the page at `path`."""

    def note(request: Request) -> None:
        if request.url != path.as_uri():
            found.append(f"request: {request.url}")

    page.on("request", note)
    page.on("pageerror", lambda error: found.append(f"script error: {error}"))
    # The console is where the page's own policy reports what it has refused to load.
    page.on("console", lambda message: found.append(f"console: {message.text}"))


def check(
    browser: Browser, path: Path, first_screen: list[str], lookup: tuple[str, str], shots: Path | None
) -> Iterator[str]:
    """The faults of one page, on each screen and in each theme. The dark one is tried with scripts off."""
    themes: list[Literal["light", "dark"]] = ["light", "dark"]
    for (width, height), theme in itertools.product(SCREENS, themes):
        has_scripts = theme == "light"
        found: list[str] = []
        page = browser.new_page(
            viewport={"width": width, "height": height},
            color_scheme=theme,
            java_script_enabled=has_scripts,
            offline=True,
        )
        watch(page, path, found)
        start = time.monotonic()
        page.goto(path.as_uri())
        name = f"{path.parent.name}-{width}-{theme}"
        print(f"{name}: opened in {time.monotonic() - start:.1f} s")
        if shots:
            page.screenshot(path=shots / f"{name}.png", full_page=True)
        found += faults_of_lookup(page, has_scripts, *lookup)
        if path.stat().st_size < 1 << 20:
            page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
        found += faults_of_layout(page, theme == "dark", first_screen, height)
        page.close()
        yield from (f"{name}: {fault}" for fault in found)


def main(conclave: str, screenshots: str | None = None) -> int:
    chromium = shutil.which("chromium")
    if chromium is None:
        sys.exit("chromium is not on the PATH. On Debian: apt-get install chromium")
    shots = Path(screenshots) if screenshots else None
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        odd = [(name, n, k * n) for name in [HOSTILE, "plain"] for n in range(2, 9) for k in [1, 2, 3]]
        many = [("large", n, b) for n in range(2, 502) for b in range(1000, 1200)]
        pages = [
            (
                RESULTS / "index.html",
                ["Mermoud", "Bhute", "Table 1"],
                ("two-switch n = 115 b=230 worst", "5,775,644"),
            ),
            (report(conclave, Path(scratch, "hostile"), odd), ["measures"], ("onerror n=8 b=16", HOSTILE)),
            (report(conclave, Path(scratch, "large"), many), ["violated"], ("n=500 b=1,199", "599,500")),
        ]
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        faults = [fault for page in pages for fault in check(browser, *page, shots)]
    print("\n".join(faults) or "The pages have no fault.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
