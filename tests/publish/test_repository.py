import subprocess

import pytest

from recdiv.publish.repository import github_name


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("https://github.com/owner/re.po.git", "owner/re.po"),
        ("https://someone:secret@github.com/owner/repo/", "owner/repo"),
        ("git@github.com:owner/repo.git", "owner/repo"),
        ("ssh://git@github.com:22/owner/repo", "owner/repo"),
        ("https://github.com/owner/repo?token=secret", None),
        ("https://example.org/github.com/owner/repo", None),
        ("../elsewhere", None),
    ],
)
def test_only_a_github_name_is_taken_from_the_remote(remote, name, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    subprocess.run(["git", "-C", tmp_path, "remote", "add", "origin", remote], check=True)
    (tmp_path / "installed").mkdir()
    assert github_name(tmp_path) == name
    assert github_name(tmp_path / "installed") is None
