"""How a hook's script starts onplan: with which Python, from which folders, and whether those will last."""

import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import onplan
from onplan.base.encoding import from_git
from onplan.base.programs import find_program, path_folders
from onplan.git.process import start_process

# What the hooks import. The other dependencies serve only commands.
_GRAMMARS = ("go", "java", "javascript", "json", "python", "rust", "typescript")
MODULES = (
    *("onplan", "bracex", "psutil", "rapidfuzz", "unidiff", "yaml", "tree_sitter"),
    *(f"tree_sitter_{name}" for name in _GRAMMARS),
)
_PRINT_ORIGINS = """\
import importlib.util, os, sys
sys.path[:0] = sys.argv[2:]
for name in sys.argv[1].split():
    spec = importlib.util.find_spec(name)
    sys.stdout.buffer.write(os.fsencode(spec and spec.origin or "") + b"\\0")
"""


class Launch(NamedTuple):
    """What a script records of the onplan that installed it. With no `python`, it calls the onplan on PATH."""

    python: str = ""
    package: str = ""
    imports: tuple[str, ...] = ()  # folders that this Python would not search by itself, as from a PYTHONPATH

    @property
    def is_there(self) -> bool:
        """Whether all that it names still exists."""
        return all(map(os.path.exists, (self.python, os.path.join(self.package, "__init__.py"), *self.imports)))

    @property
    def can_import(self) -> bool:
        """Whether its Python finds onplan and its libraries, when it is started as the script starts it."""
        return all(_origins(self.python, self.imports).values())


def this_launch(checkouts: Sequence[str] = ()) -> Launch:
    """Return how a script can start the onplan that is running now, or an empty `Launch` if it must not or cannot.

    The script ignores PYTHONPATH and the current folder, so it records any folder that came from those. A folder in one
    of the `checkouts` is never recorded: a branch could put another onplan there.
    """
    package = os.path.dirname(onplan.__file__)
    python = _lasting_python(package)
    found = _origins(python, ())
    if found["onplan"] and not os.path.samefile(found["onplan"], onplan.__file__):
        found["onplan"] = ""
    specs = (importlib.util.find_spec(name) for name in MODULES if not found[name])
    needed = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    imports = tuple(dict.fromkeys(str(folder.parent.resolve()) for folder in needed))
    if not imports:
        return Launch(python, package)
    launch = Launch(python, os.path.realpath(package), imports)
    is_safe = not any(_is_below(folder, checkouts) or os.pathsep in folder for folder in (*imports, *map(str, needed)))
    return launch if is_safe and launch.is_there and launch.can_import else Launch()


def _lasting_python(package: str) -> str:
    """Return this Python or, under `uv run --with`, the one that its venv was made from.

    That venv only points to packages elsewhere in the cache, and is deleted as soon as the command ends.
    """
    is_for_one_run = _tagged_cache(sys.executable) and _tagged_cache(package) and not _is_below(package, [sys.prefix])
    return getattr(sys, "_base_executable", sys.executable) if is_for_one_run else sys.executable


def _is_below(path: str, folders: Iterable[str]) -> bool:
    """Return True if the path is one of the folders or inside one, once links are followed."""
    return any(Path(path).resolve().is_relative_to(Path(folder).resolve()) for folder in folders)


def _origins(python: str, imports: Sequence[str]) -> dict[str, str]:
    """Return the file that a hook would load for each of `MODULES`, or "" if it would find none."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    output = _output_of([python, "-E", "-P", "-c", _PRINT_ORIGINS, " ".join(MODULES), *imports], env)
    return dict.fromkeys(MODULES, "") | dict(zip(MODULES, from_git(output or b"").split("\0"), strict=False))


def _output_of(command: list[str], env: dict[str, str]) -> bytes | None:
    """Return what the command prints, or None if it cannot start or fails."""
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        with start_process(command, None, env=env, stdout=subprocess.PIPE, **quiet) as process:
            output, _ = process.communicate()
    except OSError:
        return None
    return None if process.returncode else output


def onplan_on_path(repository_folder: str) -> str | None:
    """Return the onplan that a hook will find on PATH, or None.

    `uvx` and `uv run` put theirs first on PATH for one command only, so a later `git commit` does not see it.
    """
    folders = path_folders()
    if "UV" in os.environ and folders[:1] == [os.path.dirname(sys.executable)]:
        del folders[0]
    lasting = [folder for folder in folders if not _is_a_risk(_tagged_cache(folder), repository_folder)]
    return find_program("onplan", lasting)


def starts_without(program: str, checkout: str) -> bool:
    """Return True if the program starts as our scripts start it: with no PYTHONPATH that leads to the checkout."""
    env = dict(os.environ)
    folders = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
    if any(_is_below(os.path.join(checkout, folder), [checkout]) for folder in folders):
        del env["PYTHONPATH"]
    return _output_of([program, "--version"], env) is not None


def cache_of(launch: Launch, repository_folder: str) -> str | None:
    """Return the cache folder that holds some of the launch, or None."""
    users = [os.environ.get("XDG_CACHE_HOME"), *map(os.path.expanduser, ("~/.cache", "~/Library/Caches"))]
    for path in filter(None, (launch.python, launch.package, *launch.imports)):
        usual = next((folder for folder in users if folder and Path(path).is_relative_to(folder)), None)
        cache = _tagged_cache(path) or usual
        if _is_a_risk(cache, repository_folder):
            return cache
    return None


def _is_a_risk(cache: str | None, repository_folder: str) -> bool:
    """Return True if the cache could be emptied while the repository stays."""
    return cache is not None and not _is_below(repository_folder, [cache])


def _tagged_cache(path: str) -> str | None:
    """Return the folder above the path that has a CACHEDIR.TAG, as the caches of uv and pipx do, or None.

    uv and virtualenv give every venv that tag, even one that is to stay, so a venv's own does not count.
    """
    for folder in Path(os.path.abspath(path)).parents:
        if os.path.exists(folder / "CACHEDIR.TAG") and not os.path.exists(folder / "pyvenv.cfg"):
            return str(folder)
    return None
