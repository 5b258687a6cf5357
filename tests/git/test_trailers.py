"""Our trailer joins those that a message has. Git's own `%(trailers)` is the judge."""

import pytest

from repos import PLAN, TASK

OURS = f"Plan-Task: {TASK}"
CO_AUTHOR = "Co-authored-by: B <b@example.com>"
SIGN_OFF = "Signed-off-by: Test <test@example.com>"


@pytest.fixture
def started(make):
    """With the work staged for a started task that plans no subject."""
    repo = make(PLAN.replace("Commit subject", "Note"))
    repo.onplan("install").expect(0)
    repo.onplan("start", TASK).expect(0)
    repo.do_task().git("add", "-A")
    return repo


def trailers(repo):
    return repo.git("log", "-1", "--format=%(trailers:only,unfold)").splitlines()


def typing(repo, text):
    """An editor that puts the text in place of all that comes before git's comments."""
    repo.write({".git/typed": text})
    return repo.script(
        ".git/editor", """{ cat .git/typed; sed -n '/^[#;] /,$p' "$1"; } > "$1.new"; mv "$1.new" "$1\""""
    )


@pytest.mark.parametrize(
    ("body", "theirs"),
    [
        ("", []),
        ("Why it is so.", []),
        (f"Refs: #12\n{CO_AUTHOR}", ["Refs: #12", CO_AUTHOR]),
        (f"Why.\n\nco-authored-by:B\n  <b@example.com>\n{CO_AUTHOR}", ["co-authored-by: B <b@example.com>", CO_AUTHOR]),
        (f"{CO_AUTHOR}\n[a note]\n{SIGN_OFF}", [CO_AUTHOR, SIGN_OFF]),
        (f"{CO_AUTHOR}\n(cherry picked from commit 1234567)", [CO_AUTHOR]),
        (f"Above\n---\nBelow\n\n{CO_AUTHOR}", [CO_AUTHOR]),
        (f"{CO_AUTHOR}\n\n#12 is fixed", [CO_AUTHOR]),
        ("It was slow.\n#12 is fixed", []),
        (f"{CO_AUTHOR}\nbut this paragraph is prose", []),
    ],
)
def test_a_message_keeps_its_trailers_and_every_line(started, body, theirs):
    message = f"fix: add up\n\n{body}".strip()
    started.commit("-m", message).expect(0)
    assert trailers(started) == [*theirs, OURS]
    stored = started.git("log", "-1", "--format=%B")
    assert message in (stored.replace(f"\n{OURS}", ""), stored.replace(f"\n\n{OURS}", ""))


def test_git_respells_nothing_and_the_configs_trailers_are_not_added(started):
    started.git("config", "trailer.where", "start")
    started.git("config", "trailer.see.command", "touch ran")
    started.commit("-m", "Add up\n\nhttps://example.com/x").expect(0)
    stored = started.git("log", "-1", "--format=%B")
    assert stored.replace("\n\n", "\n") == f"Add up\nhttps://example.com/x\n{OURS}"
    assert not (started.root / "ran").exists()


def test_separators_of_the_config_count(started):
    started.git("config", "trailer.separators", ":#")
    started.commit("-m", f"Add up\n\nFixes #12\n{CO_AUTHOR}").expect(0)
    assert trailers(started)[1:] == [CO_AUTHOR, OURS]


@pytest.mark.parametrize("cleanup", ["default", "verbatim"])
def test_a_file_with_crlf(started, cleanup):
    started.write({".git/text": f"Add up\r\n\r\nRefs: #12\r\n{CO_AUTHOR}\r\n\r\n"})
    started.commit("-F", ".git/text", f"--cleanup={cleanup}").expect(0)
    assert [line.strip() for line in trailers(started)] == ["Refs: #12", CO_AUTHOR, OURS]


@pytest.mark.parametrize("setting", ["core.commentChar=#", "core.commentChar=;", "commit.cleanup=scissors"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_editor_with_comments_and_a_diff(started, setting, end):
    editor = typing(started, f"\nfix: add up\n\nRefs: #12\n{CO_AUTHOR}\n".replace("\n", end))
    started.run("git", "-c", setting, "commit", "-v", GIT_EDITOR=editor).expect(0)
    assert started.git("log", "-1", "--format=%B") == f"fix: add up\n\nRefs: #12\n{CO_AUTHOR}\n{OURS}"


def test_a_sign_off_and_an_amend(started):
    started.commit("-s", "-m", "Add up").expect(0)
    assert trailers(started) == [SIGN_OFF, OURS]
    started.append("src/totals.py").commit("-a", "--amend", "-m", f"Add up\n\nRefs: #12\n{CO_AUTHOR}").expect(0)
    started.commit("--amend", "--no-edit").expect(0)
    assert trailers(started) == ["Refs: #12", CO_AUTHOR, OURS]


@pytest.mark.parametrize("comment", ["#", ";", "auto"])
@pytest.mark.parametrize(
    ("options", "theirs"), [([], []), (["-s", "-v"], [SIGN_OFF]), (["-t", ".git/template"], [CO_AUTHOR])]
)
def test_the_message_that_is_filled_in_for_the_editor(started, comment, options, theirs):
    started.write({".git/template": f"\n\n{CO_AUTHOR}\n"}).git("config", "core.commentChar", comment)
    started.commit(*options, GIT_EDITOR="true").expect(0)
    assert started.git("log", "-1", "--format=%B") == "\n".join(["The cart adds up its totals", "", *theirs, OURS])


@pytest.mark.parametrize("typed", [f"Why.\n\n{CO_AUTHOR}\n\n{OURS}", f"{OURS}\n\nWhy.\n\n{CO_AUTHOR}"])
def test_a_co_author_who_is_typed_apart_from_the_trailer_that_was_filled_in(started, typed):
    started.commit("-v", GIT_EDITOR=typing(started, f"Add up\n\n{typed}\n\n")).expect(0)
    assert started.git("log", "-1", "--format=%B") == f"Add up\n\nWhy.\n\n{CO_AUTHOR}\n{OURS}"


def test_a_stop_is_one_trailer_whatever_its_reason(repo):
    repo.onplan("stop", TASK, "-m", f"no way\n\n{CO_AUTHOR}").expect(0)
    assert trailers(repo) == [f"Plan-Stop: {TASK} -- no way {CO_AUTHOR}"]
