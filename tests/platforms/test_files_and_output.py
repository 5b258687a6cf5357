"""Files that another program holds open, and the bytes of the output."""

import os
import threading

import pytest

from onplan.base import disk
from onplan.base.errors import OnplanError
from systems import needs_windows


@pytest.mark.parametrize(("refusals", "expected"), [(3, b"new"), (100, b"old")])
def test_on_windows_a_file_in_use_is_tried_again_for_a_while(tmp_path, monkeypatch, refusals, expected):
    replace, answers = os.replace, iter(range(refusals))

    def busy(*paths):
        if next(answers, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    (tmp_path / "report").write_bytes(b"old")
    monkeypatch.setattr(disk, "ON_WINDOWS", True)
    monkeypatch.setattr(os, "replace", busy)
    if expected == b"old":
        with pytest.raises(OnplanError, match="cannot write report: Access is denied"):
            disk.write_file("report", b"new")
    else:
        disk.write_file("report", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [expected]


@needs_windows("an open file cannot be replaced")
def test_a_file_that_is_really_open(tmp_path):
    (tmp_path / "report").write_bytes(b"old")
    with open(tmp_path / "report", "rb") as scanner:
        threading.Timer(0.1, scanner.close).start()
        disk.write_file("report", b"new")
    assert (tmp_path / "report").read_bytes() == b"new"


@needs_windows("a folder in use cannot be removed")
def test_a_temporary_folder_in_use_is_no_error(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with disk.temporary_folder() as folder:
        os.chdir(folder)
    assert os.path.isdir(folder)


@pytest.mark.parametrize("args", [("completion", "bash"), ("check", "HEAD"), ("check", "nowhere"), ("--help",)])
def test_lines_end_with_a_line_feed_alone(repo, args):
    text = repo.real(*args).text
    assert text.endswith("\n") and "\r" not in text
