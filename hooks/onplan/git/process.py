"""Starting git, shielded from the settings that change what it prints."""

import contextlib
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import IO, Any, cast

from onplan.base import ON_WINDOWS, signals
from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError
from onplan.base.programs import find_program, search_variables
from onplan.base.text import squeeze

_UNSET = ("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_SET = {
    "GIT_FLUSH": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_NO_SETTINGS = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
IDENTITY = {f"GIT_{role}_{part}": "onplan" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
CHUNK_BYTES = 1 << 18
BUFFER_BYTES = 1 << 20
_SECONDS_TO_END = 5

_running: "list[subprocess.Popen[bytes]]" = []


class GitError(OnplanError):
    """A git command that failed. `said` is the end of what it wrote to standard error."""

    def __init__(self, args: Sequence[str], status: int, stderr: bytes) -> None:
        name = next(word for word in args if not word.startswith("-") and "=" not in word)
        self.was_killed = _was_killed(status)
        self.said = squeeze(from_git(stderr))[-600:]
        if self.was_killed:
            outcome = f"was killed by signal {-status}" if status < 0 else f"was killed, with status {status:#x}"
        elif status:
            outcome = "failed"
        else:
            outcome = "stopped early"
        super().__init__(f"git {name} {outcome}" + (f": {self.said}" if self.said else ""))

    @property
    def object_ids(self) -> list[str]:
        """Return the object ids in git's error message."""
        return re.findall(r"\b[0-9a-f]{40,64}\b", self.said)


def _was_killed(status: int) -> bool:
    """Return True for a status that git never exits with: a signal, or Windows' code for a crash or Ctrl-C."""
    return not 0 <= status <= 255


def git_program() -> str:
    """Return the full path of git. On Windows it is never a batch file, whose arguments cmd would read as commands."""
    if program := find_program("git.exe" if ON_WINDOWS else "git"):
        return program
    raise OnplanError("git was not found: install it, or add it to PATH")


def start_process(
    command: list[str], end: "Callable[[subprocess.Popen[bytes]], None] | None" = None, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a program, given by its full path, that a signal to onplan ends too.

    `end` does that if it is given. Otherwise it is ended gently, so that git removes its locks.
    """

    def stop() -> None:
        (end or subprocess.Popen.terminate)(process)
        process.wait(1)

    with signals.held:
        for ended in [other for other in _running if other.returncode is not None]:
            _running.remove(ended)
            signals.forget(ended)
        process = subprocess.Popen(command, **options)
        _running.append(process)
        signals.at_signal(process, stop)
    return process


def run_program(name: str, arguments: Sequence[str], folder: str, places: Iterable[str] | None = None) -> bool:
    """Run a program from PATH, or from one of `places`, without showing its output. Return True if it succeeded."""
    if not (program := find_program(name, places)):
        return False
    env = os.environ | search_variables()
    nowhere = subprocess.DEVNULL
    return start_process([program, *arguments], cwd=folder, env=env, stdout=nowhere, stderr=nowhere).wait() == 0


class Git:
    """Runs git commands in one folder, with one environment."""

    def __init__(self, folder: str, extra_env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.extra_env = dict(extra_env or {})
        # Everything else is inherited: a hook's GIT_INDEX_FILE and a server's quarantine are passed this way.
        inherited = {key: value for key, value in os.environ.items() if key not in _UNSET}
        self.env = inherited | search_variables() | _SET | self.extra_env
        self._program = ""
        self._started: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    @classmethod
    def sealed(cls, folder: str, extra_env: Mapping[str, str] | None = None) -> "Git":
        """Return a git that sees neither the user's settings and attributes nor the repository of a running hook."""
        git = cls(folder)
        git.env = {key: value for key, value in git.env.items() if not key.startswith("GIT_") or key == "GIT_EXEC_PATH"}
        git.env |= _SET | _NO_SETTINGS | {"HOME": folder, "XDG_CONFIG_HOME": folder} | dict(extra_env or {})
        return git

    def spawn(self, args: Sequence[str]) -> "subprocess.Popen[bytes]":
        """Return the process for this command: the one that `start` began, else a new one."""
        if started := self._started.pop(tuple(args), None):
            return started
        self._program = self._program or git_program()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            return start_process(
                [self._program, *args], None, cwd=self.folder, env=self.env, bufsize=BUFFER_BYTES, **pipes
            )
        except (OSError, ValueError) as error:
            raise OnplanError(f"cannot start git: {error}") from error

    def start(self, commands: Iterable[tuple[str, ...]]) -> None:
        """Start commands whose output will be asked for later, so that git works in the meantime."""
        for args in commands:
            self._started[args] = self.spawn(args)

    def close(self) -> None:
        """End the commands that were started ahead and never asked for."""
        while self._started:
            with self._started.popitem()[1] as process:
                _dismiss(process)

    def attempt(self, *args: str, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        """Run a command, and return its status, output and errors. It raises only if git was killed or is absent."""
        answer = self._attempt_once(args, stdin)
        # On Windows a killed git has status 1 and says nothing, just like a git that answers "no". So ask again.
        if ON_WINDOWS and answer[0] == 1 and not answer[2] and self._attempt_once(args, stdin) != answer:
            raise GitError(args, 0, b"")
        return answer

    def _attempt_once(self, args: Sequence[str], stdin: bytes) -> tuple[int, bytes, bytes]:
        with self.spawn(args) as process:
            try:
                stdout, stderr = process.communicate(stdin)
            except BaseException:
                process.terminate()
                raise
        if _was_killed(process.returncode):
            raise GitError(args, process.returncode, stderr)
        return process.returncode, stdout, stderr

    def run(self, *args: str, stdin: bytes = b"", accept: Sequence[int] = (0,)) -> bytes:
        """Run a command and return its output. Raise GitError unless its status is one of `accept`."""
        status, stdout, stderr = self.attempt(*args, stdin=stdin)
        if status not in accept:
            raise GitError(args, status, stderr)
        return stdout

    def line(self, *args: str, accept: Sequence[int] = (0,)) -> str:
        """Run a command and return its output as text, without the final line feed."""
        return from_git(self.run(*args, accept=accept)).rstrip("\n")

    def rows(self, *args: str, stdin: bytes = b"", accept: Sequence[int] = (0,)) -> list[str]:
        """Run a command and return its lines. Only a line feed ends one: a ref's name may hold other separators."""
        return from_git(self.run(*args, stdin=stdin, accept=accept)).split("\n")[:-1]

    def fields(self, *args: str, stdin: bytes = b"", accept: Sequence[int] = (0,)) -> list[str]:
        """Run a command and return the NUL-ended fields of its output, as `-z` gives them."""
        return from_git(self.run(*args, stdin=stdin, accept=accept)).split("\0")[:-1]

    def stream(self, *args: str, stdin: bytes = b"") -> Generator[bytes, None, None]:
        """Yield the NUL-ended fields of a command's output as they come. Raise at the end if git failed."""
        child = Child(self, args)
        try:
            child.let_run_ahead()
            threading.Thread(target=child.send_last, args=(stdin,), daemon=True).start()
            rest = b""
            while chunk := os.read(child.stdout.fileno(), CHUNK_BYTES):
                *fields, rest = (rest + chunk).split(b"\0")
                yield from fields
            if child.process.wait() or rest.strip():
                raise child.failure()
        finally:
            child.close()


class Child:
    """A git process that we talk to while it runs. A thread reads its errors, so that it never waits on a full pipe."""

    def __init__(self, git: Git, args: Sequence[str]) -> None:
        self.args = args
        self.process = git.spawn(args)
        self.stdin = cast("IO[bytes]", self.process.stdin)
        self.stdout = cast("IO[bytes]", self.process.stdout)
        self._errors = b""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with cast("IO[bytes]", self.process.stderr) as stderr:
            while chunk := os.read(stderr.fileno(), CHUNK_BYTES):
                self._errors = (self._errors + chunk)[-4096:]

    def let_run_ahead(self) -> None:
        """Widen the pipe of git's output, so that git goes on working while Python is busy."""
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # the system may allow less
                fcntl.fcntl(self.stdout.fileno(), fcntl.F_SETPIPE_SZ, BUFFER_BYTES)

    def send_last(self, data: bytes) -> None:
        """Write the data to git's input, and close it."""
        with contextlib.suppress(OSError, ValueError), self.stdin:  # the reader reports a git that has died
            self.stdin.write(data)

    def failure(self) -> GitError:
        """Wait for git to end, and return the error to raise."""
        self.send_last(b"")
        self.stdout.close()
        status = self.process.wait()
        self._listener.join(1)
        return GitError(self.args, status, self._errors)

    def close(self) -> None:
        _dismiss(self.process)


def _dismiss(process: "subprocess.Popen[bytes]") -> None:
    """End a git whose answer is not wanted, and wait until it has gone.

    On Windows, git.exe is often a launcher. Killing that would leave the real git running, with its folder and files
    held open. So git is first left to end by itself, which it does when it finds its pipes closed.
    """
    if not ON_WINDOWS:
        process.kill()
    for pipe in (process.stdout, process.stdin):
        with contextlib.suppress(OSError, ValueError):
            cast("IO[bytes]", pipe).close()
    try:
        process.wait(_SECONDS_TO_END if ON_WINDOWS else None)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
