"""The whole site as one PDF, printed by Chromium. `book/_static/print.js` lays it out."""

import io
import shutil
from pathlib import Path
from typing import Any

from recdiv.errors import RecdivError


def launch(playwright: Any) -> Any:
    """Chromium from the PATH, or else Chrome from its usual place."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    where = {"executable_path": program} if program else {"channel": "chrome"}
    try:
        return playwright.chromium.launch(**where, args=["--disable-quic"])
    except Exception as error:
        raise RecdivError(f"needs Chromium or Chrome: {str(error).splitlines()[0]}") from None


def print_site(site: Path) -> Path:
    if not (script := site / "_static" / "print.js").is_file():
        raise RecdivError(f"{site} holds no site of this version: run `make site`")
    from playwright.sync_api import sync_playwright  # these two come with the extra `pdf`
    from pypdf import PdfReader

    pages = {page.as_uri(): page.read_text("utf-8") for page in site.glob("book/**/*.html")}
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        tab.emulate_media(media="print")
        tab.goto((site / "book" / "index.html").as_uri())
        tab.add_script_tag(path=script)
        tab.evaluate("bind", pages)
        draft = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
        places = draft.named_destinations.items()
        tab.evaluate(
            "paginate", {name: draft.get_destination_page_number(to) for name, to in places}
        )
        tab.pdf(
            path=site.with_name("recdiv.pdf"), prefer_css_page_size=True, outline=True, tagged=True
        )
    return site.with_name("recdiv.pdf")
