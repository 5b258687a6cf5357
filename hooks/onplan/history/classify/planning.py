"""Which changes need no task: planning, and those that an `exempt` entry of the config covers.

Planning is a change to plans, the config, the log, and what ordinarily travels with them. Any other path is "work".
"""

from collections.abc import Collection, Iterator
from functools import cached_property

from onplan.base import limits
from onplan.base.paths import Patterns, folder_of, is_archived, is_named_for, name_of
from onplan.base.text import first_few
from onplan.catalog.catalog import Catalog
from onplan.change import Change, FileChange
from onplan.config import CONFIG_PATH, Config, ConfigError, Exemption, is_markdown, parse_config
from onplan.history.likeness import may_touch
from onplan.plan.model import Task
from onplan.scope.scope import Scope

PACKET_FILES = ("build.md", "build.patch", "candidate-manifest.sha256")
_ADOPTION_FILES = (
    *(".pre-commit-config.yaml", ".gitattributes", ".github/workflows/*", ".gitlab-ci.yml", ".gitlab/onplan.yml"),
    *(".claude/settings.json", ".cursor/hooks.json", ".codex/hooks.json", ".gemini/settings.json", "*lefthook.*"),
    *(".config/lefthook.*", "**/pre-push/onplan.sh", "prek.toml", "AGENTS.md"),
    *("**/commit-msg", "**/prepare-commit-msg", "**/pre-push"),
    *("**/commit-msg.before-onplan", "**/prepare-commit-msg.before-onplan", "**/pre-push.before-onplan"),
)
_NOTE_WORDS = (
    *("spec", "specification", "design", "note", "adr", "decision", "rfc", "research", "requirement"),
    *("brainstorm", "proposal"),
)


def work_paths(change: Change, config: Config, catalog: Catalog) -> list[str]:
    """Return the changed paths that are not planning."""
    planning = _PlanningPaths(change, config, catalog)
    return [path for path in change.files if path not in planning]


def written_plans(change: Change, config: Config) -> list[str]:
    """Return the plan files that the change adds or modifies."""
    return [path for path, file in change.files.items() if file.new and config.is_plan_file(path)]


class _PlanningPaths:
    def __init__(self, change: Change, config: Config, catalog: Catalog) -> None:
        self._change = change
        self._config = config
        self._catalog = catalog

    def __contains__(self, path: str) -> bool:
        if path == CONFIG_PATH or self._catalog.is_log(path) or path in self._config.plans:
            return True
        file = self._change.files[path]
        return self._is_set_up(path) or self._is_archived_plan(file) or self._is_packet(path) or self._is_note(file)

    def _is_set_up(self, path: str) -> bool:
        """Return True for a file that `init` writes, in the one commit that first adds the config."""
        config_file = self._change.files.get(CONFIG_PATH)
        if not config_file or config_file.old or self._config.exists:
            return False
        if path in Patterns(_ADOPTION_FILES):
            return True
        adopted = self._adopted_config
        return is_markdown(path) and (path == adopted.log_path or path in adopted.plans)

    @cached_property
    def _adopted_config(self) -> Config:
        """The config that this commit adds, which may put the log and the plans elsewhere."""
        entry = self._change.new_entry(CONFIG_PATH)
        blobs = self._change.before.blobs
        try:
            return parse_config(blobs.read(entry.oid, limits.CONFIG_BYTES) if entry and entry.is_file else b"")
        except ConfigError:
            return self._config

    def _is_archived_plan(self, file: FileChange) -> bool:
        """Return True for a file that the change moves from the plans to an archive folder."""
        if file.old or not is_archived(file.path):
            return False
        sources = self._removed_plan_paths.get(name_of(file.path), [])
        if is_markdown(file.path):
            return bool(sources)
        # Any other file must stay as it is, and must not end up among the source.
        top = file.path.partition("/")[0] + "/"
        return any(source.old == file.new and (source.path.startswith(top) or is_archived(top)) for source in sources)

    @cached_property
    def _removed_plan_paths(self) -> dict[str, list[FileChange]]:
        """The files that the change removes from the plan folders, by name."""
        by_name: dict[str, list[FileChange]] = {}
        for file in self._change.files.values():
            if not file.new and file.path in self._config.plans:
                by_name.setdefault(name_of(file.path), []).append(file)
        return by_name

    def _is_packet(self, path: str) -> bool:
        """Return True for a file of a review packet whose folder has all three, before the change or after it."""
        if name_of(path) not in PACKET_FILES:
            return False
        files = [folder_of(path) + name for name in PACKET_FILES]
        return all(map(self._change.new_entry, files)) or all(map(self._change.old_entry, files))

    def _is_note(self, file: FileChange) -> bool:
        """Return True for Markdown that comes with a plan: it is named as a spec or notes, or is new and linked."""
        if not file.new or not is_markdown(file.path):
            return False
        if not (is_named_for(_NOTE_WORDS, file.path) or (not file.old and self._is_linked(file.path))):
            return False
        near = (task for task in self._planned_tasks if may_touch(self._change, task))
        is_the_work = any(Scope(task, self._change.before, [file.path]).lists(file.path) for task in near)
        return bool(self._planned_tasks) and not is_the_work

    def _is_linked(self, path: str) -> bool:
        documents = {task.section.document for task in self._planned_tasks}
        return any(name_of(path) in document.prose for document in documents)

    @cached_property
    def _planned_tasks(self) -> list[Task]:
        """The tasks of the plans that the change adds or amends."""
        files = self._change.files
        after = self._catalog.after(files.values())
        if after is self._catalog:
            return []
        tasks = []
        for path in files:
            tasks += after.plan(path).governing_tasks
        return tasks


def is_exempt(change: Change, work: Collection[str], config: Config) -> bool:
    """Return True if the change meets every condition of one entry. `work` holds its paths that are not planning."""
    return any(_fits(entry, change, work) for entry in config.exempt)


def exempt_paths(change: Change, work: Collection[str], config: Config) -> list[str]:
    """Return those paths of a squash that one of its commits may have changed. `change` has that commit's message."""
    authors = [None, *change.message.co_authors]  # the squash's own, and those that the forge has noted
    paths: list[str] = []
    for entry in config.exempt:
        if any(_fits(entry, change, (), author) for author in authors):
            paths += (path for path in work if path in entry.paths)
    return paths


def nearest_exemption(change: Change, work: Collection[str], config: Config) -> str | None:
    """Return a sentence on the entry that the change misses by only one condition, if there is one."""
    for entry in config.exempt:
        misses = list(_misses(entry, change, work))
        is_meant = entry.subject or entry.author or any(path in entry.paths for path in work)
        if len(misses) == 1 and is_meant:
            return f"the `exempt` entry on line {entry.line} of the config would fit, but {misses[0]}"
    return None


def _fits(entry: Exemption, change: Change, work: Collection[str], author: str | None = None) -> bool:
    return not any(_misses(entry, change, work, author))


def _misses(entry: Exemption, change: Change, work: Collection[str], author: str | None = None) -> Iterator[str]:
    """Yield, in words, each condition of the entry that the change does not meet."""
    if outside := [path for path in work if path not in entry.paths]:
        yield f"its paths leave out {first_few(outside)}"
    subjects = (change.message.subject[:1000], change.message.title[:1000])
    if entry.subject and not any(map(entry.subject.search, subjects)):
        yield f"the subject does not match `{entry.subject.pattern}`"
    if entry.author:
        # Also against the name alone and the address alone, so that anchors work as people expect.
        author = author or change.author()
        name, _, address = author.removesuffix(">").rpartition(" <")
        if not any(map(entry.author.search, (author, name, address))):
            yield f"the author {author} does not match `{entry.author.pattern}`"
