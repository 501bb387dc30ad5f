"""A real browser for tests. A missing tool skips the test, except in CI."""

import os
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from recdiv import RecdivError
from recdiv.publish.printing import launch


def lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@contextmanager
def chromium(*modules):
    for module in ("playwright", *modules):
        if not find_spec(module):
            lacking(f"needs {module}, from the dev extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        try:
            browser = launch(playwright)
        except RecdivError as error:
            lacking(str(error))
        yield browser
