"""What the inventory hands out, and how it accounts for the rest."""

import io
import os
import shutil
import tarfile
import tempfile
import zipfile

import pytest

from pytest_ascend_diag._files import archives, text
from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag.api import InputError, Inventory
from pytest_ascend_diag.testing import SampleCase

from .packing import ENDINGS, pack

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


@pytest.fixture
def case(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    (tmp_path / "scratch").mkdir()
    return SampleCase(tmp_path / "case", "any").write("logs/a", "1").write("logs/b", "2")


def uses(inventory, recognises=None):
    entries = inventory._entries(recognises)
    return {entry.path: entry.use for entry in entries if entry.path != "case.yaml"}


def reasons(inventory):
    return " ".join(str(entry.describe()) for entry in inventory._entries(None) if entry.is_gap)


def logs_read(case, **options):
    inventory = Inventory(case.path, **options)
    files = [file for logs in inventory.find(case.path, "logs") for file in inventory.files(logs)]
    for file in files:
        inventory.read(file)
    return inventory, "".join(file.read_text() for file in files)


def test_a_file_that_a_reader_passes_over_is_unread(case):
    inventory = Inventory(case.path)
    inventory.read(inventory.files(case.path / "logs")[0])
    assert uses(inventory) == {"logs/a": "read", "logs/b": "unread"}


def test_a_folder_stands_for_files_that_fared_alike(case):
    assert uses(logs_read(case)[0]) == {"logs": "read"}


def test_a_gap_outlasts_a_later_note(case):
    inventory, file = Inventory(case.path), case.path / "logs/a"
    with pytest.raises(InputError), inventory.reading(file):
        raise InputError(file, "is cut.", "Copy it.", line=3)
    inventory.read(file)
    inventory.read(file.parent)
    assert uses(inventory) == {"logs/a": "unread", "logs/b": "read"}
    assert reasons(inventory) == "logs/a:3: is cut."


def test_elsewhere_only_what_the_skill_recognises_is_unread(case):
    for name in ("hosts", "old/nohup.out", ".hidden.out", "._copy.out", ".gitignore"):
        case.write(name, "x")
    inventory, _ = logs_read(case)
    found = uses(inventory, lambda path: path.suffix == ".out")
    assert found.pop(".hidden.out") == "unread"
    assert found == {"hosts": "ignored", "logs": "read", "old/nohup.out": "unread"}


@pytest.mark.parametrize(
    "name",
    [
        "train.py",
        "model.safetensors",
        "README",
        "best.pth.tar",
        "checkpoint-9.tgz",
        "checkpoint-50/state.json",
    ],
)
def test_checkpoints_and_source_are_ignored_even_as_pointers(case, name):
    inventory = Inventory(case.write(f"logs/{name}", POINTER).path)
    for file in inventory.files(case.path / "logs"):
        inventory.read(file)
    assert sorted(uses(inventory).values()) == ["ignored", "read", "read"]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (POINTER, "Git LFS"),
        ("/annex/objects/SHA256E-s9--00", "git-annex"),
        ('<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>', "error page"),
        ("\ufeff\n<!doctype html><title>Sign in</title>", "error page"),
        ('{"message": "404 Not Found"}', "error page"),
        ("404: Not Found", "error page"),
        ('Error from server (NotFound): pods "a" not found\n', "error page"),
    ],
)
def test_a_stand_in_is_never_handed_out(case, content, says):
    inventory, read = logs_read(case.write("logs/b", content))
    inventory.read(case.path / "logs")
    assert (read, uses(inventory)["logs/b"]) == ("1", "unread")
    assert says in reasons(inventory)
    with pytest.raises(InputError, match=says):
        inventory.named("logs/b", "logs")


@pytest.mark.parametrize("content", ['{"error": "CUDA out of memory"}', "<module> not found\nx"])
def test_a_short_log_is_no_error_page(case, content):
    assert logs_read(case.write("logs/b", content))[1] == f"1{content}"


def test_links_are_followed_once_and_dangling_ones_are_named(case, tmp_path):
    (tmp_path / "c").write_text("3")
    for name, target in {"c": tmp_path / "c", "loop": ".", "gone": "nowhere", "me": "me"}.items():
        (case.path / "logs" / name).symlink_to(target)
    os.mkfifo(case.path / "logs/pipe")
    inventory, read = logs_read(case)
    assert read == "123"
    unread = {path for path, use in uses(inventory).items() if use == "unread"}
    assert unread == {"logs/gone", "logs/me", "logs/pipe"}


def test_an_empty_place_is_unread(case):
    (case.path / "golden/dump").mkdir(parents=True)
    inventory, _ = logs_read(case)
    inventory.find(case.path, "golden")
    assert reasons(inventory) == "golden: is empty."


def test_what_case_yaml_points_at_is_listed(case, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/a").write_text("1")
    inventory, _ = logs_read(case)
    inventory.named("..\\run", "target")
    with pytest.raises(InputError, match="key golden: gone does not exist"):
        inventory.named("gone", "golden")
    assert uses(inventory) == {"logs": "read", "../run/a": "unread", "gone": "unread"}


@pytest.mark.parametrize("waiver", ["logs/b", "./logs/b", "logs\\b", "*/b"])
def test_a_waived_file_is_left_out_and_listed(case, waiver):
    inventory, read = logs_read(case.write("logs/b", POINTER), waived=[waiver])
    assert read == "1"
    assert [(e.path, e.use) for e in inventory._entries(None) if e.waived] == [
        ("logs/b", "ignored")
    ]


@pytest.mark.parametrize("kind", ENDINGS)
@pytest.mark.parametrize(("name", "with_folder"), [("logs", True), ("logs", False), ("x", True)])
def test_an_archive_reads_like_its_folder(case, kind, name, with_folder):
    archive = pack(case.path / "logs", kind, name, with_folder)
    inventory, read = logs_read(case)
    assert (read, uses(inventory)) == ("12", {archive.name: "read"})
    assert sorted(path.name for path in case.path.iterdir()) == sorted(["case.yaml", archive.name])
    inventory._release()
    assert not os.listdir(tempfile.gettempdir())  # noqa: PTH208


def test_archives_are_found_inside_archives_and_below_other_folders(case):
    pack(case.path / "logs/b", "zip")
    (case.path / "data/run").mkdir(parents=True)
    (case.path / "logs").rename(case.path / "data/run/logs")
    pack(case.path / "data", name="all")
    inventory, read = logs_read(case)
    assert (read, uses(inventory)) == ("12", {"all.tar.gz": "read"})
    inner = inventory.files(case.path)[1]
    assert shown_path(inner, case.path) == "all.tar.gz/data/run/logs/b.zip/b"
    assert inventory.named("logs/a", "log").read_text() == "1"


def test_an_archive_beside_its_files_is_not_read_twice(case):
    shutil.make_archive(str(case.path / "logs"), "zip", case.path, "logs")
    inventory, read = logs_read(case)
    assert (read, uses(inventory)) == ("12", {"logs": "read", "logs.zip": "ignored"})
    inventory, _ = logs_read(case.write("logs/b", "3"))
    assert "logs.zip" in reasons(inventory)


@pytest.mark.parametrize("kind", ENDINGS)
@pytest.mark.parametrize("left", [0, 0.3, 0.75])
def test_a_cut_archive_is_a_gap(case, kind, left):
    archive = pack(case.write("logs/b", os.urandom(20_000).hex()).path / "logs", kind)
    os.truncate(archive, int(archive.stat().st_size * left) // 512 * 512)
    assert f"{archive.name}: cannot be unpacked to its end" in reasons(logs_read(case)[0])


def test_a_tar_that_is_cut_between_two_files_is_a_gap(case):
    archive = pack(case.path / "logs", "tar")
    with tarfile.open(archive) as tar:
        os.truncate(archive, tar.getmember("logs/b").offset)
    inventory, read = logs_read(case)
    assert (read, uses(inventory)) == ("1", {"logs.tar": "partly_read"})


def test_nothing_is_unpacked_outside_the_scratch_folder(case, tmp_path):
    with tarfile.open(case.path / "logs/t.tar", "w") as tar:
        for name, kind in {"../../../up": tarfile.REGTYPE, "link": tarfile.SYMTYPE}.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(tmp_path)
            tar.addfile(member, io.BytesIO())
        tar.addfile(tarfile.TarInfo("link/through"), io.BytesIO())
    with zipfile.ZipFile(case.path / "logs/z.zip", "w") as archive:
        archive.writestr("../../../up", "3")
    inventory, _ = logs_read(case)
    assert "t.tar: link leads outside" in reasons(inventory)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case", "scratch"]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize(
    ("limit", "says"),
    [((text, "_UNPACKED_BYTES", 9), "500 times"), ((archives, "_MOST_MEMBERS", 2), "more than 2")],
)
def test_an_archive_past_a_limit_is_refused(case, monkeypatch, kind, limit, says):
    monkeypatch.setattr(*limit)
    pack(case.write("logs/b", "0" * 3_000_000).path / "logs", kind)
    inventory, read = logs_read(case)
    assert says in reasons(inventory)
    assert len(read) < 2


def test_archives_nest_three_deep_and_other_kinds_are_named(case):
    path = case.write("logs/c.7z", "7z").path / "logs/b"
    for _ in range(4):
        path = pack(path, "zip")
    said = reasons(logs_read(case)[0])
    assert "inside 3 other archives" in said
    assert "c.7z: is a kind of archive that is not read" in said


def test_a_named_archive_comes_unpacked_and_a_lone_file_as_itself(case):
    pack(case.write("one.txt", "3").path / "one.txt")
    pack(case.path / "logs", "zip")
    inventory = Inventory(case.write("cut.zip", "PK").path)
    assert sorted(path.name for path in inventory.named("logs.zip", "key").iterdir()) == ["a", "b"]
    assert inventory.named("one.txt.tar.gz", "key").read_text() == "3"
    with pytest.raises(InputError, match="cannot be unpacked"):
        inventory.named("cut.zip", "key")
