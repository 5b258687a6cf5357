import string

import git
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.git.changes import stored_changes
from onplan.git.repository import Repository
from onplan.plan.reader import read_plan
from readers import PIECES, READERS
from repos import FOLLOW_UP, LOG, LOG_TEXT, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, numbered, planned_repo, remove


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=400)
@given(data=st.data())
def test_a_reader_holds_up_on_any_input(name, data):
    pieces = st.sampled_from(PIECES[name]).map(str.encode)
    READERS[name](b"".join(data.draw(st.lists(pieces, max_size=30))) + data.draw(st.binary(max_size=4)))


names = st.text(string.ascii_lowercase + string.digits + "_é", min_size=1, max_size=6)
paths = st.builds(lambda folders, name: "/".join([*folders, name]) + ".py", st.lists(names, max_size=2), names)


@given(
    st.dictionaries(paths, st.sampled_from(["create", "modify", "delete"]), min_size=1, max_size=5),
    st.sampled_from(["- {}: `{}`", "* **{}:** `{}` (see `x/y.py`)", "• {} {}", "1. {}: {} — a note"]),
    st.sampled_from(["\n", "\r\n", " \n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_written_list_is_read_back(files, form, line_end, encoding):
    lines = ["Commit subject: a", "## Files", *(form.format(action.title(), path) for path, action in files.items())]
    [task] = read_plan("p.md", line_end.join(lines).encode(encoding), []).tasks
    assert {listed.path: listed.action for listed in task.contract.files} == files


contents = st.one_of(st.none(), st.sampled_from([0, 3, 19, 20, 500, 501]).map(lambda n: numbered(n, "stock")))
changes = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(["src/totals.py", "src/cart.py", "src/stock.py", "lib/a b.py"], contents),
        "logo.png": st.just(b"\0\1"),
        LOG: st.sampled_from([None, LOG_TEXT + f"| {TASK} | x | y |\n", LOG_TEXT.replace("done", "x")]),
        PLAN_PATH: st.sampled_from([None, WIDER_PLAN]),
        ".onplan.yaml": st.just("preset: observe\n"),
    },
)


@settings(max_examples=40)
@given(changes, st.sampled_from([SUBJECT, SUBJECT + "s", FOLLOW_UP, "Other"]), st.booleans())
def test_the_staged_verdict_is_the_stored_one_and_the_stats_are_gitpythons(tmp_path, files, message, is_done):
    remove(tmp_path / "repo")
    repo = planned_repo(tmp_path / "repo", config="line_limit: {max_changed: 510}\n")
    if is_done:
        repo.do_task().land()
    staged = repo.write(files).staged(message)
    commit = repo.land(message)
    stored = repo.check(commit)

    def essence(result):
        [verdict] = result.json["commits"]
        return result.code, verdict | {"commit": None, "findings": [f | {"help": ""} for f in verdict["findings"]]}

    assert essence(staged) == essence(stored)
    with Repository(str(repo.root)) as repository, git.Repo(repo.root) as second_opinion:
        [change] = stored_changes(repository, [(commit, repository.objects.commit(commit).parents)])
        ours = {path: change.line_counts(type(file)(path, file.old, file.new)) for path, file in change.files.items()}
        theirs = second_opinion.commit(commit).stats.files
        assert ours == {path: (stat["insertions"], stat["deletions"]) for path, stat in theirs.items()}
        unmoved = (file for file in change.files.values() if not (file.moved_from or file.moved_to))
        assert all(change.line_counts(file) == ours[file.path] for file in unmoved)
