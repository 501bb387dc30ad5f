"""The book's address on GitHub, where it has one."""

import os
import re
import shutil
import subprocess
from pathlib import Path

_NAME = r"([\w.-]+/[\w.-]+?)(?:\.git)?/?"
_REMOTE = r"(?:\w+://)?(?:[^/]*@)?github\.com(?::\d+)?[:/]" + _NAME


def github_name(root: Path) -> str | None:
    """`owner/name` and no more, so that credentials in a remote's address go no further."""
    if match := re.fullmatch(_NAME, os.environ.get("GITHUB_REPOSITORY", "")):
        return match[1]
    # An installed copy may lie inside somebody else's repository.
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "-C", str(root), "config", "--get", "remote.origin.url"]
    remote = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    match = re.fullmatch(_REMOTE, remote.strip())
    return match[1] if match else None
