import pytest

from recdiv.report import show


@pytest.fixture
def shown(monkeypatch):
    """Every output that `show` displays, with its metadata."""
    outputs = []
    monkeypatch.setattr(show, "display", lambda data, raw, **more: outputs.append(data | more))
    return outputs
