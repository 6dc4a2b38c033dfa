import os

import pytest

from sidestep import SidestepError
from sidestep.core import files
from sidestep.core.limits import MAX_FILE_BYTES, MAX_LINES


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ValueError])
def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path, fault):
    def write_half():
        with files.atomic_write(tmp_path / "result") as file:
            file.write(b"half")
            file.flush()
            assert (tmp_path / "result").read_text() == "old"
            raise fault

    files.write_text(tmp_path / "result", "old")
    with pytest.raises(fault):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_write_makes_its_folders(tmp_path):
    files.write_text(tmp_path / "a" / "b" / "c.txt", "é")
    assert files.read_text(tmp_path / "a" / "b" / "c.txt") == "é"


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_a_write_follows_a_link_and_keeps_a_private_file_private(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    files.write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["folder", "file/inside", "n" * 5000], ids=lambda name: name[:11])
def test_a_path_that_cannot_be_used_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(SidestepError, match=f"{name[-6:]}: cannot be written"):
        files.write_text(tmp_path / name, "text")
    with pytest.raises(SidestepError, match=f"{name[-6:]}: cannot be read"):
        files.read_text(tmp_path / name)


@pytest.mark.parametrize("path", [None, 3, b"bytes", "a\0b"])
def test_only_a_path_is_a_path(path):
    with pytest.raises(SidestepError, match="expected the path"):
        files.read_bytes(path)


def test_lines_are_numbered_as_an_editor_numbers_them(tmp_path):
    (tmp_path / "text").write_bytes(b"\xef\xbb\xbfa \r\n\r\nb\x0cc\r d\n")
    assert files.read_lines(tmp_path / "text") == [(1, "a"), (3, "b\x0cc"), (4, " d")]


def test_another_encoding_is_refused_at_its_line(tmp_path):
    (tmp_path / "text").write_bytes("a\nb\né".encode("latin-1"))
    with pytest.raises(SidestepError, match="line 3: is not UTF-8"):
        files.read_text(tmp_path / "text")


def test_a_file_past_a_limit_is_refused(tmp_path):
    (tmp_path / "text").write_bytes(b"\n" * MAX_LINES + b"a")
    with pytest.raises(SidestepError, match="2,000,000 lines"):
        files.read_lines(tmp_path / "text")
    os.truncate(tmp_path / "text", MAX_FILE_BYTES + 1)
    with pytest.raises(SidestepError, match="256 MiB"):
        files.read_lines(tmp_path / "text")
