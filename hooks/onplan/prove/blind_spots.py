"""What passing tests cannot show: that a new function is called, that a mock is true, or that no error came."""

import re
from collections.abc import Iterable, Iterator, Sequence

from onplan.base.text import regex
from onplan.change import SearchableTree
from onplan.config import is_markdown
from onplan.plan.model import Task
from onplan.prove.pieces import ChangedSource
from onplan.prove.versions import Versions, serves_tests
from onplan.review.model import ProofNote

_MOST_SEARCHES = 20
_MOCK = regex(r"\b(?:\w*Mock\(|patch(?:\.object)?\(|monkeypatch\.setattr\(|(?:vi|jest)\.(?:fn|spyOn)\(|mock\.method\()")
_ASKS_FOR_A_MOCK = regex(r"(?i)mock|monkeypatch|\bfake|\bstub|\bspy")
_NAMED_IN_CODE_MARKS = regex(r"`[-\w]+(?:\(\))?`")


def uncalled(sources: Iterable[ChangedSource], tree: SearchableTree, tasks: Sequence[Task]) -> Iterator[ProofNote]:
    """Yield a note for each function that an old file gains, and that only tests call.

    A library's new function has no caller either. So the plans must name some code, and not this.
    """
    plans = _text_of(tasks)
    if not _NAMED_IN_CODE_MARKS.search(plans):
        return
    functions = [(source, *function) for source in sources if source.diff.old for function in source.new_functions]
    unplanned = [(source, name, lines) for source, name, lines in functions if name not in plans]
    for source, name, lines in unplanned[:_MOST_SEARCHES]:
        path = source.diff.path
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        own_uses = [at for at, line in enumerate(source.diff.new) if at not in lines and word.search(line)]
        if not source.test_lines.issuperset(own_uses):
            continue
        users = [other for other in tree.holding([name], "", False) if other != path and not is_markdown(other)]
        if (users or own_uses) and all(map(serves_tests, users)):
            yield ProofNote("only-tested", path, lines.start + 1, lines.stop, None, f"only tests call `{name}`")


def first_mocks(versions: Versions, tasks: Sequence[Task]) -> Iterator[ProofNote]:
    """Yield a note for the first new test with a mock, in each file whose tests mostly do without."""
    if _ASKS_FOR_A_MOCK.search(_text_of(tasks)):
        return
    for diff in versions.diffs:
        tests = versions.tests.new_in(diff)
        mocking = [test for test in tests if _MOCK.search(test.text)]
        if mocking and 2 * len(mocking) < len(tests) and not any(map(_MOCK.search, diff.old)):
            test = mocking[0]
            at = next((at for at in test.lines if _MOCK.search(diff.new[at])), test.lines.start)
            words = f"`{test.name}` puts a mock in place of real code, which is new to this file"
            yield ProofNote("mocked", diff.path, at + 1, at + 1, test.name, words, [diff.new[at]])


def swallowed_errors(sources: Iterable[ChangedSource]) -> Iterator[ProofNote]:
    for source in sources:
        for lines in source.empty_handlers:
            words = "this handler drops the error, so no test sees the failure"
            quoted = source.diff.new[lines.start : lines.stop]
            yield ProofNote("swallowed", source.diff.path, lines.start + 1, lines.stop, None, words, quoted)


def _text_of(tasks: Sequence[Task]) -> str:
    return "\n".join(line for task in tasks for line in task.section.document.raw[slice(*task.share)])
