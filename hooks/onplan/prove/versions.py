"""Sorts a net change into tests and source, and makes the versions of the files on which the tests are run."""

from collections.abc import Callable, Iterator

from onplan.base import limits
from onplan.base.encoding import with_text
from onplan.base.paths import Patterns, is_in_folder
from onplan.change import Entry, FileChange
from onplan.git.changes import net_changes
from onplan.git.repository import Repository
from onplan.git.scratch_clone import Overlay, Written
from onplan.review.changed_tests import ChangedTests, may_have_tests
from onplan.review.diffs import DiffQueue, DiffReader, FileDiff
from onplan.review.model import NetChange
from onplan.scope.file_kinds import is_named_as_test, is_test_code, made_by_a_tool
from onplan.syntax.code.forms import Parsed
from onplan.syntax.code.languages import is_program
from onplan.syntax.code.undoing import test_code_in

_FOLDERS_FOR_TESTS = ("fixtures", "testdata", "__snapshots__", "snapshots")


class Versions:
    """The range's two ends, and what can be mixed from them. Each version is given by how it differs from the tip."""

    def __init__(self, repository: Repository, change: NetChange, plans: Patterns) -> None:
        self._read = repository.objects.read
        (self._changed,) = net_changes(repository, [(change.base, change.tip)])
        reader = DiffReader(self._read, DiffQueue(repository.objects.text_differ))
        code = [file for file in self._changed.values() if is_program(file.path) and not file.moved_to]
        # What stands among the plans is to be copied, and not to be run there.
        self.diffs = [reader.diff(file) for file in code if not made_by_a_tool(file.path) and file.path not in plans]
        self.tests = ChangedTests(self.diffs)
        self.sources = [diff for diff in self.diffs if _is_a_file(diff.file.new) and not serves_tests(diff.path)]
        # Rust keeps tests in its source files.
        self._mixed = [diff for diff in self.sources if self.tests.old[diff.path] or self.tests.new_in(diff)]

    @property
    def paths(self) -> list[str]:
        return list(self._changed)

    def test_files(self, is_new: bool) -> list[str]:
        """Return the changed files that hold tests, at the tip or at the base."""
        return [diff.path if is_new else diff.old_path for diff in self.diffs if self._holds_tests(diff, is_new)]

    def _holds_tests(self, diff: FileDiff, is_new: bool) -> bool:
        entry, path = (diff.file.new, diff.path) if is_new else (diff.file.baseline, diff.old_path)
        if not _is_a_file(entry):
            return False
        if self.tests.new_in(diff) if is_new else self.tests.old[diff.path]:
            return True
        tree = (diff.new_tree if is_new else diff.old_tree) if may_have_tests(path) else None
        return is_named_as_test(path) and (not tree or tree.root.has_error)  # the parser cannot say

    @property
    def base(self) -> Overlay:
        return self._from_base(lambda file: True)

    @property
    def old_tests(self) -> Overlay:
        """The new code with the tests as they were. It is empty if no old test file is changed, nor any helper."""
        is_needed = any(serves_tests(path) and not self._is_a_new_test(path) for path in self._changed)
        tests = self._from_base(lambda file: serves_tests(file.path)) if is_needed else {}
        mixed = (
            diff for diff in self._mixed if _tests_of(diff.old, diff.old_tree) != _tests_of(diff.new, diff.new_tree)
        )
        return {**tests, **{diff.path: self._spliced(diff, has_new_code=True) for diff in mixed if diff.old}}

    def _is_a_new_test(self, path: str) -> bool:
        return not self._changed[path].baseline and is_named_as_test(path)

    @property
    def old_code(self) -> Overlay:
        """The new tests with all else as it was. It is empty if the range changes only tests."""
        old = self._from_base(lambda file: not serves_tests(file.path))
        spliced = {diff.old_path: self._spliced(diff, has_new_code=False) for diff in self._mixed if diff.old}
        return {**old, **spliced}

    def _from_base(self, is_taken: Callable[[FileChange], bool]) -> Overlay:
        return {path: file.old for path, file in self._changed.items() if is_taken(file)}

    def _spliced(self, diff: FileDiff, has_new_code: bool) -> Written:
        """Return a source file with the code of one end of the range, and the tests of the other."""
        old, new = (diff.old, diff.old_tree), (diff.new, diff.new_tree)
        (lines, tree), with_tests = (new, old) if has_new_code else (old, new)
        own_tests = set(_test_lines(tree))
        kept = [line for at, line in enumerate(lines) if at not in own_tests]
        return self.edited(diff, "".join(f"{line}\n" for line in (*kept, *_tests_of(*with_tests))))

    def edited(self, diff: FileDiff, text: str) -> Written:
        """Return the file at the tip with another text. It keeps its encoding and its kind of line end."""
        assert diff.file.new
        data = self._read(diff.file.new.oid, limits.REVIEWED_FILE_BYTES)
        return Written(diff.file.new.mode, with_text(data, text))


def _is_a_file(entry: Entry | None) -> bool:
    return bool(entry and entry.is_file)


def serves_tests(path: str) -> bool:
    """Return True for a test, and for a helper, a fixture or a snapshot."""
    return is_test_code(path) or is_in_folder(path, *_FOLDERS_FOR_TESTS) or path.endswith((".snap", ".golden"))


def _test_lines(tree: Parsed | None) -> Iterator[int]:
    return (at for lines in (test_code_in(tree) if tree else ()) for at in lines)


def _tests_of(lines: list[str], tree: Parsed | None) -> list[str]:
    return [lines[at] for at in _test_lines(tree)]
