"""Tar archives, and archives that are data files."""

import gzip
import pickle
import random
import tarfile
from contextlib import suppress

import pytest
from intake_helpers import POLYFIT, WORK, make_tar, make_zip, write_tree

from autograder.errors import SubmissionRejected
from autograder.intake import archive
from autograder.intake.discovery import find_submissions, read_files
from autograder.submission.size_limits import get_oversized


def make_tar_info(name, **attributes):
    info = tarfile.TarInfo(name)
    for attribute, value in attributes.items():
        setattr(info, attribute, value)
    return info


@pytest.mark.parametrize(
    ("suffix", "compression"),
    [(".tar", ""), (".TAR.GZ", "gz"), (".tgz", "gz"), (".tar.bz2", "bz2"), (".tar.xz", "xz"), (".tar.gz", "")],
)
def test_tar_archive_is_read(tmp_path, suffix, compression):
    files = {"./": b"", "./polyfit.py": WORK, "./._polyfit.py": b"", "./données/x.csv": b"1"}
    write_tree(tmp_path, {f"ann{suffix}": make_tar(files, compression), "bo.py": WORK})
    ann, _ = find_submissions([tmp_path], POLYFIT)
    assert (ann.student, ann.read()) == ("ann", {"données/x.csv": b"1", "polyfit.py": WORK})


def test_archives_nest_in_either_order(tmp_path):
    write_tree(tmp_path, {"a.zip": make_zip({"b.tgz": make_tar({"c.zip": make_zip({"polyfit.py": WORK})})})})
    assert read_files(tmp_path) == {"polyfit.py": WORK}


def test_data_archive_next_to_code_stays_a_file(tmp_path):
    files = {"a.py": WORK, "housing.tgz": make_tar({"h.csv": b"1"}), "data/d.zip": make_zip({"d.csv": b"2"})}
    assert read_files(write_tree(tmp_path, files)) == files


def test_class_tar_is_decompressed_once(tmp_path):
    path = write_tree(tmp_path, {"c.tgz": make_tar({f"s{n:02}/polyfit.py": b"%d" % n for n in range(40)})}) / "c.tgz"
    submissions = pickle.loads(pickle.dumps(find_submissions([path], POLYFIT)))
    path.unlink()
    assert [submission.read() for submission in submissions] == [{"polyfit.py": b"%d" % n} for n in range(40)]


def test_tar_links_devices_and_unsafe_paths(tmp_path):
    secret = write_tree(tmp_path, {"secret.py": b"secret"}) / "secret.py"
    members = {
        "../../a.py": WORK,
        "/big.bin": bytes(6 << 20),
        make_tar_info("soft.py", type=tarfile.SYMTYPE, linkname=str(secret)): b"",
        make_tar_info("outside.py", type=tarfile.LNKTYPE, linkname=str(secret)): b"",
        make_tar_info("copy.py", type=tarfile.LNKTYPE, linkname="a.py"): b"",
        make_tar_info("pipe.py", type=tarfile.FIFOTYPE): b"",
    }
    files = read_files(write_tree(tmp_path / "work", {"work.tgz": make_tar(members)}))
    assert list(get_oversized(files)) == ["big.bin"]
    assert {path: content for path, content in files.items() if ":" not in path} == {"a.py": WORK, "copy.py": WORK}


def test_damaged_and_oversized_tar_archives_are_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_TAR_BYTES", 4 << 20)
    monkeypatch.setattr(archive, "MAX_ARCHIVE_MEMBERS", 50)
    plain = make_tar({"a.py": WORK, "b.py": WORK}, "")
    compressed = gzip.compress(plain)
    for content, status in [
        (b"", "unreadable"),
        (compressed[:-20], "unreadable"),
        (compressed[:-8] + bytes(8), "unreadable"),
        (plain[:1024], "unreadable"),
        (plain.replace(b"b.py", b"c.py"), "unreadable"),
        (make_tar({"n" * (2 << 20): b""}), "unreadable"),
        (make_tar({".git/pack": bytes(5 << 20)}), "too large"),
        (gzip.compress(plain + bytes(6 << 20)), "too large"),
        (make_tar({f".git/{n}": b"" for n in range(51)}), "too large"),
        (make_tar({f"{n}.tgz": compressed for n in range(11)}), "too large"),
        (make_tar({f"{n}.tgz": make_tar({"a.py": WORK, ".x": bytes(3 << 20)}) for n in range(2)}), "too large"),
    ]:
        with pytest.raises(SubmissionRejected) as exception_info:
            read_files(write_tree(tmp_path, {"work.tar.gz": content}))
        assert exception_info.value.status == status


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_corrupted_tar_is_read_or_rejected(tmp_path, compression):
    rng = random.Random(0)
    valid = make_tar({"a/é.py": WORK, "b.py": WORK}, compression)[:4096]
    read_count = 0
    for _ in range(100):
        content = bytearray(valid)
        content[rng.randrange(len(content))] ^= rng.randrange(1, 256)
        with suppress(SubmissionRejected):
            read_count += bool(read_files(write_tree(tmp_path, {"x.tar": content})))
    assert read_count < 100
