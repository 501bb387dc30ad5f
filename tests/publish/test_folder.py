import pytest

from recdiv import RecdivError
from recdiv.publish import folder
from tiny_book import snapshot


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def publish(site, files):
    with folder.workspace(site) as work:
        write(work / "html", files)
        folder.write_manifest(work / "html", [])
        folder.install(work / "html", site, work)


@pytest.fixture
def site(tmp_path):
    publish(tmp_path / "html", {"index.html": "old", "results/old.csv": "old"})
    return tmp_path / "html"


def test_the_readers_files_outlive_rebuilds_and_stale_pages_do_not(site):
    write(site, {"CNAME": "mine", "results/notes.txt": "mine", "../beside.txt": "mine"})
    (site / "empty").mkdir()
    (site / "link").symlink_to(site.parent, target_is_directory=True)
    for _ in range(2):
        publish(site, {"index.html": "new"})
    assert (site / "index.html").read_text() == "new"
    assert not (site / "results" / "old.csv").exists()
    for name in ("CNAME", "results/notes.txt", "../beside.txt", "link/beside.txt"):
        assert (site / name).read_text() == "mine"
    assert (site / "empty").is_dir()


@pytest.mark.parametrize("theirs", ["index.html", "new.html", "new.html/inside", "part"])
def test_a_file_in_the_way_stops_the_build(site, theirs):
    write(site, {theirs: "mine"})
    before = snapshot(site)
    with pytest.raises(RecdivError, match="did not write"):
        publish(site, {"index.html": "new", "new.html": "new", "part/page.html": "new"})
    assert snapshot(site) == before


def test_a_site_stranded_between_the_two_renames_comes_back(site):
    before = snapshot(site)
    (site.parent / ".recdiv-work").mkdir()
    site.rename(site.parent / ".recdiv-work" / "previous")
    with folder.workspace(site):
        assert snapshot(site) == before


@pytest.mark.parametrize("site", ["file", "file/html"])
def test_a_file_is_no_place_for_a_site(tmp_path, site):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(RecdivError, match="cannot write the site"):
        publish(tmp_path / site, {"index.html": "new"})
    assert (tmp_path / "file").read_text() == "mine"
