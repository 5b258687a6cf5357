"""The place where a range's or a plan's code is run: a scratch clone, and an environment that leads nowhere else."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import psutil

from onplan.base import limits, signals
from onplan.base.disk import temporary_folder
from onplan.base.errors import OnplanError
from onplan.base.paths import folders_above
from onplan.config import Config
from onplan.daily.gate_output import as_on_screen
from onplan.daily.team_commands import descendants_of, start_command
from onplan.git.repository import Repository
from onplan.git.scratch_clone import ScratchClone

_LAST_LINES = 12
_LONGEST_LINE = 64 * limits.KIB
_LEAST_FREE_BYTES = limits.MIB
_MARK = "ONPLAN_SCRATCH"  # every process that a command starts inherits it, whoever its parent is by now
# Each of these leads to the user's own environment, build folder or checkout, or to the job's token and results.
_NOT_PASSED_ON = (
    *("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_PROJECT", "PYTHONPYCACHEPREFIX", "COVERAGE_FILE", "OLDPWD"),
    *("GITHUB_TOKEN", "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"),
)
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


class Ran(NamedTuple):
    """How a command ended. It has no status if it hung."""

    status: int | None
    seconds: float
    last_lines: list[str]


class CouldNotTellError(OnplanError):
    """The runs give no answer that can be trusted. `last_lines` are those of the command that is to blame."""

    def __init__(self, reason: str, last_lines: Iterable[str] = ()) -> None:
        super().__init__(reason)
        self.last_lines = list(last_lines)


def need_leave_to_run_code() -> None:
    """Raise an error where the code under review must not be run."""
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise CouldNotTellError(
            "a pull_request_target job has the target's secrets, so it runs none of the branch's code; "
            "prove it in a pull_request job"
        )
    if "GIT_QUARANTINE_PATH" in os.environ:
        raise CouldNotTellError("a hook on the server runs none of the pushed code")


@contextlib.contextmanager
def workshop_at(repository: Repository, commit: str, config: Config, changed: Iterable[str]) -> Iterator["Workshop"]:
    """Yield a workshop that has the commit's files, once `prove.setup` has run there. At the end nothing is left."""
    need_leave_to_run_code()
    with temporary_folder() as folder:
        workshop = Workshop(repository, commit, os.path.realpath(folder), changed)
        signals.at_signal(workshop, workshop.end_all)
        try:
            if config.prove_setup:
                workshop.set_up(config.prove_setup, config.prove_timeout)
            yield workshop
        finally:
            workshop.end_all()
            signals.forget(workshop)


class Workshop:
    """Runs commands in a scratch clone. `folder` holds the clone, and all that the commands keep beside it."""

    def __init__(self, repository: Repository, commit: str, folder: str, changed: Iterable[str]) -> None:
        self.folder = folder
        self.clone = ScratchClone(repository, commit, os.path.join(folder, "clone"))
        self._env = _environment(repository, folder, self.clone.root, changed)
        self._running: list[subprocess.Popen[bytes]] = []

    def set_up(self, command: str, seconds: float) -> None:
        """Run the set-up. What it starts, such as a database, goes on until the end."""
        ran = self._run(command, seconds, {_MARK: os.path.join(self.folder, "setup")}, None)
        if ran.status != 0:
            outcome = f"exited with status {ran.status}" if ran.status else f"ran for over prove.timeout, {seconds} s"
            raise CouldNotTellError(f"prove.setup {outcome}", ran.last_lines)
        self.clone.keep_as_it_is()

    def run(
        self,
        command: str | list[str],
        seconds: float,
        variables: Mapping[str, str] | None = None,
        read: Callable[[str], None] | None = None,
    ) -> Ran:
        """Run a command for at most so long, and then end all that it has started. `read` gets each line of output."""
        mark = os.path.join(self.folder, "run")
        ran = self._run(command, seconds, {**(variables or {}), _MARK: mark}, read, ends_all=True)
        if ran.status is None:
            _kill_marked(mark)
        if shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES:
            raise CouldNotTellError(f"the disk that holds {self.folder} is full; TMPDIR chooses another")
        return ran

    def end_all(self) -> None:
        while self._running:
            _kill(self._running.pop())
        _kill_marked(self.folder + os.sep)

    def _run(
        self,
        command: str | list[str],
        seconds: float,
        variables: Mapping[str, str],
        read: Callable[[str], None] | None,
        ends_all: bool = False,
    ) -> Ran:
        started = time.monotonic()
        options = {"env": {**self._env, **variables}, "stdin": subprocess.DEVNULL, "start_new_session": True}
        process = start_command(command, self.clone.root, _kill, **options)
        self._running.append(process)
        last_lines: deque[str] = deque(maxlen=_LAST_LINES)
        listener = threading.Thread(target=_listen, args=(process, last_lines, read), daemon=True)
        listener.start()
        status = _status_within(process, seconds)
        if ends_all:
            _kill(self._running.pop())
        listener.join(1)  # a process that has left the group may still hold the pipe
        lines = [line.replace(self.clone.root + os.sep, "") for line in last_lines.copy()]
        return Ran(status, time.monotonic() - started, lines)


def _status_within(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    """Wait for the process. `Popen.wait` with a limit would only look now and then, and so add to every run."""
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(seconds)
    return process.returncode


def _listen(process: "subprocess.Popen[bytes]", last_lines: deque[str], read: Callable[[str], None] | None) -> None:
    assert process.stdout
    with process.stdout as output:
        while data := output.readline(_LONGEST_LINE):
            line = as_on_screen(data.decode("utf-8", "replace"))
            if line and "Traceback" not in line:  # quoted, that heading would pass for a crash of ours
                last_lines.append(line)
            if read:
                read(line)


def _kill(command: "subprocess.Popen[bytes]") -> None:
    """End a command, its process group and its descendants at once. Nothing that they write is worth keeping."""
    descendants = descendants_of(command) if command.returncode is None else []
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(command.pid, signal.SIGKILL)
    command.kill()
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _kill_marked(mark: str) -> None:
    """End each process whose mark starts so. That finds those which have left both their parent and their group."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(_MARK, "").startswith(mark):
                process.kill()


def _environment(repository: Repository, folder: str, root: str, changed: Iterable[str]) -> dict[str, str]:
    """Return the user's variables, with the clone in place of the checkout, and caches of its own."""
    left_out = {*_NOT_PASSED_ON, *repository.git.rows("rev-parse", "--local-env-vars")} - {"GIT_CONFIG_COUNT"}
    env = {name: value for name, value in os.environ.items() if name not in left_out}
    temporary = os.path.join(folder, "tmp")
    os.mkdir(temporary)
    target = os.path.join(root, "target") if os.path.isfile(os.path.join(root, "Cargo.toml")) else temporary
    user_path = [_moved(entry, repository.root, root) for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return env | {
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary),
        **dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), target),
        "GOCACHE": os.path.join(folder, "go"),
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
        "PWD": root,
        "PYTHONDONTWRITEBYTECODE": "1",  # a test may import from the checkout, as through an editable install
        "PYTHONPATH": os.pathsep.join([*_python_folders(root, changed), *user_path]),
    }


def _moved(path: str, checkout: str, clone: str) -> str:
    """Return the same place in the clone, for a path in the checkout that the clone has too."""
    real = os.path.realpath(path) if os.path.isabs(path) else path
    moved = clone + real.removeprefix(checkout)
    return moved if (real + os.sep).startswith(checkout + os.sep) and os.path.exists(moved) else path


def _python_folders(root: str, changed: Iterable[str]) -> Iterator[str]:
    """Yield the folders that an editable install of the changed projects would point to, in the clone."""
    above = (os.path.join(root, folder) for folder in sorted(folders_above(p for p in changed if p.endswith(".py"))))
    projects = [one for one in above if any(os.path.isfile(os.path.join(one, name)) for name in _PYTHON_MANIFESTS)]
    for project in dict.fromkeys(map(os.path.normpath, [root, *projects])):
        for folder in filter(os.path.isdir, (project, os.path.join(project, "src"))):
            modules = {name.removesuffix(".py") for name in os.listdir(folder) if _is_a_module(folder, name)}
            if sys.stdlib_module_names.isdisjoint(modules):  # else it would hide one of Python's own
                yield folder


def _is_a_module(folder: str, name: str) -> bool:
    return name.endswith(".py") or os.path.isfile(os.path.join(folder, name, "__init__.py"))
