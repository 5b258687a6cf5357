"""What a file is by its name, where that bears on a team's config: generated, data, or bookkeeping."""

from onplan.base.paths import is_in_folder, name_of
from onplan.base.text import regex
from onplan.scope.lock_files import is_lock_file

_TOOL_ENDINGS = (
    *(".ipynb", ".snap", ".ambr", ".svg", ".eps", ".excalidraw", ".drawio", ".min.js", ".min.css", ".map"),
    *(".pbxproj", ".pb.go", "_pb2.py", ".g.dart", ".freezed.dart", ".Designer.cs", "ModelSnapshot.cs", ".tscn"),
    *(".tres", ".po", ".pot", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".txt", ".log", ".golden"),
    *(".patch", ".diff", ".lock"),
)
_TOOL_FOLDERS = (
    *("dist", "generated", "__generated__", "gen", "vendor", "third_party", "__snapshots__", "snapshots"),
    *("fixtures", "testdata"),
)
_TEST_FOLDERS = ("test", "tests", "__tests__", "spec", "e2e", "androidtest")
_TEST_NAME = regex(r"(?:tests?|test_.+|.+[._-](?:test|tests|spec|cy)|.+[a-z0-9](?:Test|Tests|IT)|Test[A-Z].*)\.\w+")
_CHANGELOG = regex(
    r"(?i)(?:change[-_]?log|changes|history|news|release[-_]?notes|releases)(?:[-_][\w-]*)?(?:\.(?:md|txt|rst|adoc))?"
)
_RECORDS = regex(
    r"(?i)(?:todo|progress|status|state|roadmap|backlog|journal|notes|memory|version|authors)(?:\.(?:md|txt|rst))?"
)


def tool_pattern(path: str) -> str | None:
    """Return a pattern that covers the file and its like, if it is generated or is data."""
    folders = path.split("/")[:-1]
    if is_in_folder(path, *_TOOL_FOLDERS):
        end = next(n for n, folder in enumerate(folders) if folder.lower() in _TOOL_FOLDERS)
        return "/".join(folders[: end + 1]) + "/"
    return next((f"**/*{ending}" for ending in _TOOL_ENDINGS if path.endswith(ending)), None)


def is_test(path: str) -> bool:
    """Return True for a file that its name or its folder marks as a test, in the usual frameworks."""
    return bool(_TEST_NAME.fullmatch(name_of(path))) or is_in_folder(path, *_TEST_FOLDERS)


def is_changelog(path: str) -> bool:
    return bool(_CHANGELOG.fullmatch(name_of(path)))


def is_bookkeeping(path: str) -> bool:
    """Return True for a file that records work or that a tool rewrites, which no plan should have to list."""
    is_rewritten = is_lock_file(path) or path.endswith((".snap", ".ambr")) or name_of(path) == ".gitignore"
    return is_rewritten or is_changelog(path) or bool(_RECORDS.fullmatch(name_of(path)))
