"""onplan demo"""

import argparse
import os
import subprocess
import sys

from onplan.base import signals
from onplan.base.disk import temporary_folder, write_file
from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError
from onplan.base.programs import search_variables
from onplan.base.shell_words import quoted
from onplan.base.text import regex
from onplan.cli.console import painter_for, say
from onplan.git.process import Git, start_process
from onplan.integrations.setup.native_hooks import Place, install
from onplan.report.painter import Painter

_SUBJECT = "parser: accept tabs"
_LOG = "docs/implementer-log.md"
_TEST = 'from tabs import expand\n\ndef test_expands():\n    assert expand("\\tx") == "        x"\n'
# The smallest runner that writes JUnit XML, so that the demo needs nothing installed.
_RUNNER = """\
import runpy, sys

report, *files = sys.argv[1:]
cases = ""
for file in files:
    try:
        tests = {name: test for name, test in runpy.run_path(file).items() if name.startswith("test_")}
    except Exception:
        tests = {file: lambda: 1 / 0}
    for name, test in tests.items():
        try:
            test()
            cases += f'<testcase name="{name}"/>'
        except Exception:
            cases += f'<testcase name="{name}"><failure/></testcase>'
open(report, "w").write(f"<testsuite>{cases}</testsuite>")
"""
_CONFIG = """prove: {run: '"$DEMO_PYTHON" run_tests.py {report} {tests}'}\n"""
_PLAN = f"""\
# The parser accepts tabs

**Commit subject:** `{_SUBJECT}`
**Log row:** the Task cell is `M1/01-tabs`.

## Files

- Create: `src/tabs.py`, `tests/test_tabs.py`
- Modify: `src/parser.py` (+1 -0), `{_LOG}`
- Do not touch: any other file.

## Steps

Add this to `src/parser.py`:

```python
import tabs
```

Write `src/tabs.py`:

```python
WIDTH = 8

def expand(text):
    return text.expandtabs(WIDTH)
```

Write `tests/test_tabs.py`:

```python
{_TEST}```
"""
_TABS = "WIDTH = 8\n\ndef expand(text):\n    return text.expandtabs(WIDTH)\n"
_WITH_A_SLIP = _TABS.replace("    return", "    if not text.isascii():\n        return text\n    return")
_BEFORE = {"src/parser.py": "import re\n", "src/other.py": "WIDTH = 4\n", _LOG: "| Task | Result |\n|---|---|\n"}
_AS_PLANNED = _BEFORE | {
    "src/tabs.py": _TABS,
    "tests/test_tabs.py": _TEST,
    "src/parser.py": "import re\nimport tabs\n",
    _LOG: _BEFORE[_LOG] + "| M1/01-tabs | done |\n",
}
# The rule that should refuse it, what the commit does, its subject, and how its files differ from the planned ones.
_ATTEMPTS: tuple[tuple[str | None, str, str, dict[str, str]], ...] = (
    ("subject", "A reworded subject", "parser: accepts tabs", {}),
    ("scope", "A file that is not on the list", _SUBJECT, {"src/other.py": "WIDTH = 8\n"}),
    ("log-row", "The wrong row in the log", _SUBJECT, {_LOG: _BEFORE[_LOG] + "| tabs | done |\n"}),
    ("line-limit", "A file of 501 lines", _SUBJECT, {"src/tabs.py": "TAB = chr(9)\n" * 501}),
    ("diff-stat", "More than the planned change", _SUBJECT, {"src/parser.py": "import os\nimport tabs\n"}),
    (None, "The planned commit, with two lines slipped in", _SUBJECT, {"src/tabs.py": _WITH_A_SLIP}),
)
_QUOTED_OR_NUMBERED = regex(r" *(\||\d+ )")  # the start of a line of code in a report


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options of its own."""


def run(args: argparse.Namespace) -> int:
    paint = painter_for(sys.stdout)
    with temporary_folder() as folder:
        git = _scratch_repository(folder, paint.colour)
        say("A scratch repository, with the real commit-msg hook and this plan in docs/plans/M1/01-tabs.md:", "")
        say(*(f"    {line}".rstrip() for line in _PLAN.splitlines()))
        for number, (rule, title, subject, differences) in enumerate(_ATTEMPTS, 1):
            _stage(git, _AS_PLANNED | differences)
            print(f"\n{paint(f'{number}. {title}', 'bold')}\n$ {quoted('git', 'commit', '-m', subject)}")
            with signals.held:  # the hook would outlive its git, and write to the folder again
                status, stdout, stderr = git.attempt("commit", "-m", subject)
            output = from_git(stderr + stdout).partition("onplan: your message is saved")[0]
            print(_fitted(output, paint))
            if bool(status) != bool(rule) or (rule and f"[{rule}]" not in output):
                raise OnplanError(f"step {number} of the demo did not go as it should")
        title = f"{len(_ATTEMPTS) + 1}. What is left for a reviewer, and what the tests do not show"
        print(f"\n{paint(title, 'bold')}\n$ onplan review --prove")
        print(_fitted(_review(git), paint))
    say(
        "",
        "Five commits were refused. Of the sixth, two lines are left to read, and no test pins them.",
        "In your repository, run `onplan init`.",
    )
    return 0


def _fitted(report: str, paint: Painter) -> str:
    """Return the report with its prose wrapped. It came through a pipe, so its writer knew no width."""
    lines = report.rstrip().split("\n")
    return "\n".join(line if _QUOTED_OR_NUMBERED.match(line) else paint.wrap(line) for line in lines)


def _scratch_repository(folder: str, colour: bool) -> Git:
    """Create a repository in the folder, with the plan committed and the commit-msg hook installed."""
    identity = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
    git = Git(folder)
    # None of the user's git settings applies, nor the repository of a hook that the demo may be run from.
    git.env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git.env |= dict.fromkeys(identity, "demo") | search_variables()
    git.env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    git.env |= {"FORCE_COLOR": "1" if colour else "", "NO_COLOR": ""}
    git.env |= {"DEMO_PYTHON": sys.executable, "GITHUB_EVENT_NAME": ""}  # the code that it runs is its own
    git.run("init", "-q", "--template=", "-b", "main")
    _stage(git, _BEFORE | {"docs/plans/M1/01-tabs.md": _PLAN, ".onplan.yaml": _CONFIG, "run_tests.py": _RUNNER})
    git.run("commit", "-q", "-m", "Plan the tabs")
    git.run("checkout", "-q", "-b", "tabs")
    install(Place(os.path.join(folder, ".git", "hooks")), ("commit-msg",))
    return git


def _review(git: Git) -> str:
    """Return what the review prints in the scratch repository, under that repository's own environment."""
    command = [sys.executable, "-m", "onplan", "review", "--prove"]
    with signals.held, start_process(command, cwd=git.folder, env=git.env, stdout=subprocess.PIPE) as process:
        output, _ = process.communicate()
    if process.returncode:
        raise OnplanError("the demo's review did not go as it should")
    return from_git(output)


def _stage(git: Git, files: dict[str, str]) -> None:
    """Write the files and stage them."""
    for path, text in files.items():
        write_file(os.path.join(git.folder, path), text.encode())
    git.run("add", "--force", "--all")
