"""Writing files: links, permissions, drafts, and several files together."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import Batch, write_file

posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and permission bits")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@posix
def test_a_link_stays_a_link_to_the_new_content(tmp_path):
    (tmp_path / "store").mkdir()
    link, file = tmp_path / "link", tmp_path / "store" / "file"
    link.symlink_to("store/file")
    for content in (b"first", b"second"):
        write_file(link, content)
        assert (link.is_symlink(), file.read_bytes()) == (True, content)


@posix
@pytest.mark.parametrize("mode", [0o600, 0o666, 0o750])
def test_permissions_are_kept_and_the_draft_is_no_more_open(tmp_path, mode):
    path = tmp_path / "file"
    path.touch()
    path.chmod(mode)
    with Batch() as batch, batch.open(path) as out:
        assert stat.S_IMODE(os.fstat(out.fileno()).st_mode) == mode
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_read_only_file_or_a_folder_is_refused(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    path.chmod(0o444)
    for target, message in ((path, "read-only"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=message):
            write_file(target, b"new")
    assert contents(tmp_path) == {"file": b"old"}


WRITE_AND_WAIT = """
import pathlib, sys
from subsetlab.io.writing.atomic import Batch
with Batch() as batch, batch.open(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


def test_a_draft_is_removed_only_once_its_process_is_gone(tmp_path):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", WRITE_AND_WAIT, tmp_path / "theirs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout.readline()
        (draft,) = tmp_path.iterdir()
        os.utime(draft, (0, 0))
        write_file(tmp_path / "mine", b"")
        assert draft.exists()
        child.kill()
    write_file(tmp_path / "mine", b"")
    assert contents(tmp_path) == {"mine": b""}


def test_a_draft_of_an_unknown_process_is_removed_when_it_is_old(tmp_path):
    old, recent = [".mine.0123abcd.part", ".a.00000000-1-0123abcd.part"], [".mine.4567abcd.part"]
    others = ["film.part", ".notes.part", ".notes.20240101.old", ".survey.20240101.part"]
    for name in (*old, *recent, *others):
        (tmp_path / name).touch()
        if name not in recent:
            os.utime(tmp_path / name, (0, 0))
    write_file(tmp_path / "mine", b"")
    assert contents(tmp_path).keys() == {"mine", *recent, *others}


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), KeyboardInterrupt()], ids=repr)
@pytest.mark.parametrize("failing", range(6))
def test_a_batch_that_fails_at_any_step_changes_nothing(tmp_path, monkeypatch, failing, error):
    for name in "abc":
        (tmp_path / name).write_bytes(b"old")
    before, seen, replace = contents(tmp_path), [], Path.replace

    def move(source, destination):
        seen.append({content for name, content in contents(tmp_path).items() if not name.startswith(".")})
        if len(seen) == failing + 1:
            raise error
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises((InputError, KeyboardInterrupt)), Batch() as batch:
        batch.remove(tmp_path / "c")
        for name in "abd":
            batch.write(tmp_path / name, b"new")
    assert contents(tmp_path) == before
    assert {b"old", b"new"} not in seen
