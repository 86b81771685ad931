import hashlib
import io
import tarfile
import zipfile
from contextlib import nullcontext
from dataclasses import replace

import pytest

from shapeseek.core.errors import UserError
from shapeseek.datasets.download import fetch
from shapeseek.datasets.source import Source

FILES = {"Set/bed/train/a.off": b"OFF" * 1000, "__MACOSX/Set/._a.off": b"litter"}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def offered(server, content):
    server.files["/Set.zip"] = content
    return Source(f"{server.url}/Set.zip?dl=1", f"sha256:{hashlib.sha256(content).hexdigest()}", "Set")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_download_leaves_only_the_data_set_and_shows_progress(tmp_path, server, pack):
    fetch(offered(server, pack(FILES)), tmp_path / "set", progress := io.StringIO())
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")] == ["set/bed/train/a.off"]
    assert "downloading: 100%" in progress.getvalue()


@pytest.mark.parametrize("fault", ["404", "ended after", "checksum", "not a whole zip", "no folder", "no shape"])
def test_failure_leaves_nothing_and_says_what_to_fetch_and_where(tmp_path, server, fault):
    content = {"not a whole zip": b"<html>", "no shape": zipped({"Set/README": b""})}.get(fault, zipped(FILES))
    source = offered(server, content)
    changes = {
        "404": {"url": f"{server.url}/old/Set.zip"},
        "checksum": {"checksum": "md5:00"},
        "no folder": {"inside": "X"},
    }
    source = replace(source, **changes.get(fault, {}))
    server.cut = 100 if fault == "ended after" else None
    with pytest.raises(UserError, match=fault) as failure:
        fetch(source, tmp_path / "set", io.StringIO())
    assert f"Fetch {source.url} yourself and save it as {tmp_path / 'Set.zip'}" in str(failure.value)
    assert not list(tmp_path.iterdir())


def test_an_archive_beside_the_folder_is_used_and_kept(tmp_path, server):
    (tmp_path / "Set.zip").write_bytes(zipped(FILES))
    fetch(offered(server, (tmp_path / "Set.zip").read_bytes()), tmp_path / "set", io.StringIO())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Set.zip", "set"]
    assert server.requests == []


def test_an_existing_folder_is_never_replaced(tmp_path, server):
    (tmp_path / "set").mkdir()
    fetch(offered(server, zipped(FILES)), tmp_path / "set", io.StringIO())
    assert (server.requests, list((tmp_path / "set").iterdir())) == ([], [])


def test_members_cannot_leave_their_folder(tmp_path, server):
    files = FILES | {"../../../escaped.off": b"x"}
    fetch(offered(server, zipped(files)), tmp_path / "data/zip", io.StringIO())
    with pytest.raises(UserError, match="outside"):
        fetch(offered(server, tarred(files)), tmp_path / "data/tar", io.StringIO())
    assert not list(tmp_path.rglob("escaped.off"))


def test_what_a_killed_download_left_is_removed(tmp_path, server):
    (tmp_path / ".set.part-abc/unpacked").mkdir(parents=True)
    fetch(offered(server, zipped(FILES)), tmp_path / "set", io.StringIO())
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ({"a.off": b"OFF\n", "b.off": b"more"}, ""),
        ({"a.off": b"OFF\r\n"}, ""),
        ({"a.off": b"OFF!"}, "a.off has another content"),
        ({"b.off": b"OFF\n"}, "a.off is missing"),
    ],
)
def test_an_archive_without_a_checksum_is_checked_by_its_files(tmp_path, server, content, fault):
    (listing := tmp_path / "list").write_text(hashlib.sha256(b"OFF\n").hexdigest()[:16] + "  a.off\n")
    source = replace(offered(server, zipped(content)), checksum="", inside="", file_digests=str(listing))
    with pytest.raises(UserError, match=fault) if fault else nullcontext():
        fetch(source, tmp_path / "set", io.StringIO())
    assert (tmp_path / "set").exists() != bool(fault)


def test_psb_has_a_list_of_its_files(tmp_path, server):
    source = replace(offered(server, zipped(FILES)), file_digests="psb")
    with pytest.raises(UserError, match="1,817 of its 1,817 known files"):
        fetch(source, tmp_path / "psb", io.StringIO())
