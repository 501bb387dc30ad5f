"""Compiling loops with Numba, and keeping the machine code between runs where that is safe."""

import hashlib
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

PACKAGE = Path(__file__).parent


@cache
def _folder() -> str:
    """Numba misses an edit to a function called from another file, so any edit starts afresh."""
    sources = (file.read_bytes() for file in sorted(PACKAGE.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"@compiled" in text))
    home = Path(numba.config.CACHE_DIR or PACKAGE / "__pycache__")  # type: ignore[attr-defined]
    return str(home / f"compiled-{digest.hexdigest()[:12]}")


def compiled(function: Any = None, **options: Any) -> Any:
    """A decorator. Ctrl-C cannot stop compiled code, so every loop in it must have a fixed end."""
    if function is None:
        return partial(compiled, **options)
    loop = numba.njit(nogil=True, error_model="numpy", **options)(function)
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, _folder()
    try:
        loop.enable_caching()
    except RuntimeError:  # nowhere is writable, so each process compiles for itself
        pass
    finally:
        config.CACHE_DIR = usual
    return loop
