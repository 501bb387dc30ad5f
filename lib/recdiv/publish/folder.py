"""The output folder: telling recdiv's files from the reader's, and swapping a new site in."""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from recdiv.errors import RecdivError

MANIFEST = ".recdiv-files.json"


def foreign_files(site: Path) -> set[str]:
    """What recdiv did not write, or someone has changed since."""
    manifest = site / MANIFEST
    try:
        written = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    except ValueError:
        raise RecdivError(f"{manifest} is damaged: move {site} away, or choose --out") from None
    return {name for name in _entries(site) if not _is_intact(site / name, written.get(name))}


def write_manifest(site: Path, foreign: Collection[str]) -> None:
    ours = (name for name in _entries(site) if name not in foreign)
    written = {name: _digest(site / name) for name in sorted(ours)}
    (site / MANIFEST).write_text(json.dumps(written, indent=0), encoding="utf-8")


def _entries(site: Path) -> Iterator[str]:
    """Files, links and empty folders."""
    for path in site.rglob("*"):
        if path.is_symlink() or not path.is_dir() or not any(path.iterdir()):
            name = path.relative_to(site).as_posix()
            if name != MANIFEST:
                yield name


def _digest(path: Path) -> str:
    return "folder" if path.is_dir() else hashlib.sha256(path.read_bytes()).hexdigest()


def _is_intact(path: Path, digest: str | None) -> bool:
    return digest is not None and not path.is_symlink() and digest == _digest(path)


def check_room(site: Path, names: Collection[str]) -> set[str]:
    """Refuse if writing these files would cost the reader one of theirs; return theirs."""
    foreign = foreign_files(site)
    folders = {parent.as_posix() for name in names for parent in Path(name).parents}
    for name in sorted(foreign):
        path = site / name
        covered = any(part.as_posix() in names for part in (Path(name), *Path(name).parents))
        if covered or (name in folders and (path.is_symlink() or not path.is_dir())):
            raise RecdivError(
                f"the site would overwrite {path}, which recdiv did not write: "
                "move it, or choose another --out"
            )
    return foreign


@contextmanager
def workspace(site: Path) -> Iterator[Path]:
    """An empty folder beside the site, which one build at a time may use."""
    work = site.with_name(".recdiv-work")
    try:
        if site.exists() and not site.is_dir():
            raise FileExistsError(0, "it is a file")
        site.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(site.with_name(".recdiv-lock")).acquire(timeout=0)
    except Timeout:
        raise RecdivError(f"another build is writing to {site}") from None
    except OSError as error:
        raise RecdivError(f"cannot write the site to {site}: {error.strerror}") from None
    with lock:
        _clear(work, site)
        work.mkdir()
        try:
            yield work
        finally:
            _clear(work, site)


def _clear(work: Path, site: Path) -> None:
    if (work / "previous").exists() and not site.exists():  # stopped between the two renames
        (work / "previous").rename(site)
    if work.exists():
        shutil.rmtree(work)


def install(new: Path, site: Path, work: Path) -> None:
    """Put the new site in the old one's place, with the reader's own files carried over."""
    for name in check_room(site, {name for name in _entries(new) if (new / name).is_file()}):
        theirs, target = site / name, new / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if theirs.is_dir() and not theirs.is_symlink():
            target.mkdir(exist_ok=True)
        else:
            shutil.copy2(theirs, target, follow_symlinks=False)
    if site.exists():
        shutil.copymode(site, new)
        site.rename(work / "previous")
    new.rename(site)
