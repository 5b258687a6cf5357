"""A clone in a temporary folder, in which the team's commands can run on any version of the files."""

import os
import time
from collections.abc import Mapping
from typing import NamedTuple

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import to_git
from onplan.change import Entry
from onplan.git.process import IDENTITY, Git
from onplan.git.repository import Repository, path_batches

_VERSION_REF = "refs/onplan/version"


class Written(NamedTuple):
    """A file that git does not have."""

    mode: str
    data: bytes


Overlay = Mapping[str, Entry | Written | None]  # the paths at which a version differs from the clone's commit


class ScratchClone:
    """A clone of one commit. It has its own config, refs and index, and no remote.

    It reads the repository's objects where they lie, and git never writes there.
    """

    def __init__(self, repository: Repository, commit: str, root: str) -> None:
        self.root = root
        self._commit = commit
        self._shown: Overlay = {}
        self._times: dict[str, int] = {}  # the modification time that was given to each file
        self._kept: list[str] = []
        os.mkdir(root)
        git_dir = os.path.join(root, ".git")
        self._git = Git.sealed(root, IDENTITY | {"GIT_DIR": git_dir, "GIT_WORK_TREE": root, "HOME": git_dir})
        self._git.env["XDG_CONFIG_HOME"] = git_dir
        self._git.run("init", "--quiet", "--template=", f"--object-format={repository.object_format}")
        objects = os.path.join(repository.common_dir, "objects")
        write_file(os.path.join(git_dir, "objects", "info", "alternates"), to_git(objects + "\n"))
        if shallow := read_if_present(os.path.join(repository.common_dir, "shallow")):
            write_file(os.path.join(git_dir, "shallow"), shallow)
        if repository.is_partial:  # only the repository itself can fetch what it lacks
            repository.git.run("diff-tree", "-r", "--shortstat", repository.empty_tree, commit)
        # A build may take its version from the tags.
        tags = repository.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        write_file(os.path.join(git_dir, "packed-refs"), tags)
        self._check_out(commit)
        self._clock = int(time.time())

    def keep_as_it_is(self) -> None:
        """Have every later version start from the files as they are now, untracked ones too."""
        self._kept = self._untracked()
        self._git.run("add", "--update")
        tree = self._git.line("write-tree")
        self._commit = self._git.line("commit-tree", "-p", self._commit, "-m", "Set up", tree)
        self._clock = int(time.time())

    def show(self, overlay: Overlay) -> None:
        """Put a version on disk. Of what earlier commands wrote, only the files that git ignores stay."""
        self._remove_leftovers()
        if overlay:
            self._git.run("fast-import", "--quiet", "--force", stdin=self._as_commit(overlay))
        self._check_out(_VERSION_REF if overlay else self._commit)
        self._stamp(overlay)
        self._shown = overlay

    def _check_out(self, commit: str) -> None:
        # A command such as `npm ci` may have installed hooks here.
        self._git.run("-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--force", "--detach", commit, "--")

    def _untracked(self, *options: str) -> list[str]:
        return self._git.fields("ls-files", "-z", "--others", "--directory", *options)

    def _remove_leftovers(self) -> None:
        untracked = self._untracked("--exclude-standard")
        leftovers = [path for path in untracked if not any(_overlap(path, kept) for kept in self._kept)]
        for batch in path_batches(leftovers):
            self._git.run("clean", "-ffdq", "--", *batch)

    def _as_commit(self, overlay: Overlay) -> bytes:
        """Return the input from which `git fast-import` makes the version's commit."""
        head = f"commit {_VERSION_REF}\ncommitter onplan <onplan> 0 +0000\ndata 0\nfrom {self._commit}\n"
        commands = [head.encode()]
        # Deletions come first, since a file may take the place of a folder.
        for path, file in sorted(overlay.items(), key=lambda item: item[1] is not None):
            name = b'"' + b"".join(b"\\%03o" % byte for byte in to_git(path)) + b'"'
            if file is None:
                commands.append(b"D %b\n" % name)
            elif isinstance(file, Entry):
                commands.append(f"M {file.mode} {file.oid} ".encode() + name + b"\n")
            else:
                commands.append(
                    b"M %b inline %b\ndata %d\n%b\n" % (file.mode.encode(), name, len(file.data), file.data)
                )
        return b"".join(commands)

    def _stamp(self, overlay: Overlay) -> None:
        """Date each changed file in a second of its own.

        Python takes a file for unchanged if its size and its second are, and cargo if it is older than the last build.
        """
        self._clock = max(self._clock + 1, int(time.time()) + 1)
        for path in overlay.keys() | self._shown.keys():
            if overlay.get(path, path) != self._shown.get(path, path):
                self._times[path] = self._clock
        for path, second in self._times.items():
            file = os.path.join(self.root, path)
            if os.path.isfile(file) and os.path.realpath(file) == os.path.normpath(file):  # not by way of a link
                os.utime(file, (second, second))


def _overlap(path: str, other: str) -> bool:
    """Return True if the paths are the same, or one is a folder, with its slash, that holds the other."""
    shorter, longer = sorted((path, other), key=len)
    return path == other or (shorter.endswith("/") and longer.startswith(shorter))
