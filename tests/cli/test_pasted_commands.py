"""Every command that onplan prints works when it is pasted, whatever the names in it, and in any folder."""

import json
import re
import sys

import pytest

from onplan.base import shell_words
from onplan.base.shell_words import quoted, root_pathspec
from onplan.base.text import printable
from plans import GIVEN, GIVING
from repos import LOG, PLAN, SUBJECT, front_matter
from shells import SHELLS, paste
from systems import BYTES_AS_NAMES, ODD_NAMES, ON_WINDOWS

# Windows allows all of these in a file's name.
NAMES = ["a b  c", "it's", "-rf", "_config", "!bang!", "^x", "=x", "~x", "#x", "@x", "a,b;c", "a&b", "(a)", "{a,b}"]
NAMES += ["$id", "a$(b)", "${x}", "%PATH%", "100%", "a`b", "é合", "9.41\u202fAM", "zero\u200bwidth", "“q” ‘r’"]
NAMES += ["[id]", "##[x]", "##vso[a.b]", "--- x"]
POSIX_NAMES = ['"q"', "a\\b", "*", "?", ":x", ":(top)x", "::a::", "a|b<c>"]
POSIX_NAMES += ["a\tb", "a\nb", "a\n\n!b", "\x1b[2J", "fold:end:x"]
SHOWS_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


def received(repo, shell, words):
    """Return the arguments that a program gets when the shell is given these spellings."""
    repo.write({"show.py": SHOWS_ARGUMENTS})
    return json.loads(paste(repo, shell, f"python show.py {' '.join(words)}").expect(0).out)


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
@ODD_NAMES
def test_any_word_reaches_a_program_as_it_is(empty, shell):
    words = [*NAMES, *POSIX_NAMES, "", "caf\udce9", "\nx", *([] if shell == "sh" else ["x\n", "\n\n"])]
    spellings = [quoted(word) for word in words]
    assert spellings == list(map(printable, spellings))
    assert received(empty, shell, spellings) == words


@pytest.mark.parametrize("shell", SHELLS if ON_WINDOWS else ["bash", "pwsh"])
def test_the_spelling_for_windows(empty, shell):
    words = [*(f"x{name}" for name in NAMES), "C:/Users/A B/.git/x", "C:\\a b\\c", "feat!: x", ":(top,exclude)a"]
    spellings = {word: spelling for word in words if (spelling := shell_words.for_windows(word))}
    assert {word[1:] for word in words if word not in spellings} == {
        *("a$(b)", "${x}", "a`b", "9.41\u202fAM", "zero\u200bwidth", "“q” ‘r’", "##[x]")
    }
    words = [f"{start}{name}" for start in ("", "+", "_", "1", ":", ".", "./", "-", "-x.", "--a=") for name in NAMES]
    spellings |= {word: spelling for word in words if (spelling := shell_words.for_windows(word))}
    assert received(empty, shell, spellings.values()) == list(spellings)


def test_a_word_with_no_spelling_for_windows_starts_nothing_in_any_shell_there(monkeypatch):
    monkeypatch.setattr(shell_words, "ON_WINDOWS", True)
    assert not re.search("[&|<>^%‘’]", quoted('a`b & c | d > e ^ %f% ‘g’ "h"'))


@pytest.mark.parametrize("shell", SHELLS if ON_WINDOWS else ["bash", "pwsh"])
def test_every_path_has_a_pathspec_for_windows(empty, monkeypatch, shell):
    monkeypatch.setattr(shell_words, "ON_WINDOWS", True)
    empty.write(dict.fromkeys([*NAMES, "i", "sub/other"], "x\n"))
    pathspecs = list(map(root_pathspec, NAMES))
    assert all(map(shell_words.for_windows, pathspecs))
    paste(empty, shell, quoted("git", "add", "--", *pathspecs), cwd="sub").expect(0)
    assert set(empty.git("ls-files", "-z").split("\0")[:-1]) == set(NAMES)


def advice(text, before, after=r"\."):
    return re.findall(rf"(?m){before}`(.*?)`{after}(?: If|$)", text)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "names",
    [
        NAMES,
        pytest.param([*POSIX_NAMES, "ends\n", "en\\d[*]?\n"], marks=ODD_NAMES),
        pytest.param(["caf\udce9"], marks=BYTES_AS_NAMES),
    ],
)
def test_strays_are_unstaged_set_aside_and_brought_back(make, shell, names):
    repo = make(files={f"{name}.old": "x\n" for name in names}).do_task()
    repo.write(dict.fromkeys(names, "x\n")).git("add", "-A")
    commands = advice(repo.onplan("check", "-m", SUBJECT).expect(1).out, "Unstage it: ")
    assert len(commands) == len(names)
    paste(repo, shell, *commands, cwd="docs").expect(0)
    assert repo.check("-m", SUBJECT).outcome == ("task",)
    repo.write({f"{name}.old": None for name in names})
    text = repo.onplan("check", "--worktree", "-m", SUBJECT).expect(1).out
    paste(repo, shell, *advice(text, "(?:Set it aside|Bring it back): "), cwd="docs").expect(0)
    assert repo.check("--worktree", "-m", SUBJECT).outcome == ("task",)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_retry_stages_what_was_left_and_leaves_out_strays(make, shell):
    repo = make(PLAN + "- Create: `src/$it's [1].py`\n", files={"a & b\u202f!.txt": "x\n"})
    repo.onplan("install")
    repo.do_task().write({"src/$it's [1].py": "x\n"}).append("a & b\u202f!.txt")
    refused = repo.run("git", "-C", "repo/src", "commit", "-am", SUBJECT, cwd="..").expect(1)
    paste(repo, shell, *refused.err.partition("retry with:\n")[2].splitlines(), cwd="..").expect(0)
    assert repo.git("status", "--short", "-z") == "M a & b\u202f!.txt\0"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_given_file_is_copied(make, shell):
    repo = make(GIVING, files={GIVEN: "assert\n"}).do_task().write({"tests/totals.rs": "other\n"})
    [finding] = repo.staged().findings
    paste(repo, shell, finding["help"].split("`")[1], cwd="src").expect(0)
    assert repo.staged().outcome == ("task",)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("name", ["-x", "it's $a (1)!", pytest.param("*\u202f##[x]", marks=ODD_NAMES)])
def test_a_task_is_started_on_its_branch_gated_and_stopped(make, shell, name):
    branch, gate = "it's$a&(b)!", {"run": [sys.executable, "-c", "pass"], "required": True}
    plan = front_matter("add tax", create="tax.py", modify=LOG, branch=branch)
    repo = make(None, json.dumps({"gate": gate}), {f"docs/plans/{name}.md": plan, "src/cart.py": "x\n"})
    start = repo.onplan("status").expect(0).out.splitlines()[-1]
    [switch] = advice(paste(repo, shell, start, cwd="src").expect(1).out, "Run ")
    paste(repo, shell, switch, start, cwd="src").expect(0, "Started")
    assert repo.git("branch", "--show-current") == branch
    repo.write({"tax.py": "x\n", "stray.py": "x\n"}).git("add", "-A")
    text = repo.onplan("check", "-m", "add tax").expect(1).out
    gate, stop = (re.search(f"`(onplan {command} .*?)`", text)[1] for command in ("gate", "stop"))
    paste(repo, shell, gate, stop.replace("REASON", "because"), cwd="src").expect(0, "passed", "Stopped task")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_new_plan_is_linted_and_committed(repo, shell):
    repo.write({"docs/plans/-$a 1 b.md": "not this one\n"})
    result = repo.onplan("new", "--create", "../../a.py", "-m", "add a", "--", "-$a [1] b", cwd="docs/plans").expect(0)
    plan = "docs/plans/-$a [1] b.md"
    repo.write({plan: repo.read(plan).replace("Say what changes, and why.", "There is an a.")})
    paste(repo, shell, *result.out.splitlines()[1:], cwd="docs/plans").expect(0)
    assert repo.git("show", "--format=%s", "--name-only") == "Plan -$a [1] b\n\ndocs/plans/-$a [1] b.md"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_missing_branch_is_fetched(repo, shell):
    clone = repo.clone("--single-branch")
    repo.git("branch", "it's$a&b")
    [fetch] = re.findall("`(.*)`", clone.onplan("ci", "--base", "origin/it's$a&b").expect(2).err)
    paste(clone, shell, fetch, cwd="src").expect(0)
    clone.onplan("ci", "--base", "origin/it's$a&b").expect(0)
