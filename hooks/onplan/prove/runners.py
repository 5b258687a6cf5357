"""The test runners that onplan knows, with the lines of config for each. docs/proving.md gives the same lines."""

import json
from collections.abc import Callable
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import name_of
from onplan.change import Tree

_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_INSTALLS = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
}
_PYTEST_FILES = ("pytest.ini", "conftest.py", "tests/conftest.py")
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")


class Runner(NamedTuple):
    """A runner. `word` stands in any command that uses it, and `endings` are those of the files that it takes."""

    name: str
    word: str
    endings: tuple[str, ...]
    gate: str
    run: str
    setup: str | None = None

    @property
    def gate_lines(self) -> list[str]:
        return ["gate:", f"  run: {self.gate}"]

    @property
    def prove_lines(self) -> list[str]:
        return ["prove:", *([f"  setup: {self.setup}"] if self.setup else []), f"  run: {self.run}"]


PYTEST = Runner(
    "pytest",
    "pytest",
    (".py",),
    "python -m pytest",
    "python -m pytest --continue-on-collection-errors --junitxml={report} {tests}",
)
VITEST = Runner(
    "vitest",
    "vitest",
    _JAVASCRIPT,
    "node_modules/.bin/vitest run",
    "node_modules/.bin/vitest run --reporter=junit --outputFile={report} {tests}",
)
NODE = Runner(
    "node's test runner",
    "node --test",
    _JAVASCRIPT,
    "node --test",
    "node --test --test-reporter=junit --test-reporter-destination={report} {tests}",
)
NEXTEST = Runner(
    "cargo",
    "nextest",
    (".rs",),
    "cargo test",
    # Nextest takes the report's path only from a config file.
    "printf 'profile.onplan.junit.path=\"%s\"' {report} > {report}.toml"
    " && cargo nextest run --no-fail-fast --tool-config-file onplan:{report}.toml --profile onplan",
)
GO = Runner("Go", "gotestsum", (".go",), "go test -v ./...", "gotestsum --junitfile {report} -- ./...")
RUNNERS = (PYTEST, VITEST, NODE, NEXTEST, GO)


def runner_in(tree: Tree) -> Runner | None:
    """Return the runner that the files at the repository's root point to, if any."""

    def text(path: str) -> str:
        entry = tree.entry(path)
        return decode(tree.blobs.read(entry.oid, limits.CONFIG_BYTES)) if entry and entry.is_file else ""

    if tree.entry("Cargo.toml"):
        return NEXTEST
    if tree.entry("go.mod"):
        return GO
    if runner := _node_runner(text("package.json"), lambda path: bool(tree.entry(path))):
        return runner
    if any(map(tree.entry, _PYTEST_FILES)) or any("pytest" in text(path) for path in _PYTHON_SETTINGS):
        return PYTEST
    tests = (name_of(path) for path in tree.files() if "/" not in path or path.startswith(("tests/", "test/")))
    return PYTEST if any(name.startswith("test_") and name.endswith(".py") for name in tests) else None


def _node_runner(manifest: str, exists: Callable[[str], bool]) -> Runner | None:
    install = next((command for lock, command in _INSTALLS.items() if exists(lock)), None)
    if json.dumps(VITEST.word) in manifest:
        return VITEST._replace(setup=install or "npm install")
    return NODE._replace(setup=install) if NODE.word in manifest else None


def can_be_given(command: str, path: str) -> bool:
    """Return False for a test file in another language than that of the command's runners."""
    endings = tuple(ending for runner in RUNNERS if runner.word in command for ending in runner.endings)
    return not endings or path.endswith(endings)
