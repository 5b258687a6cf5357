"""Which changed paths are planning and not work: plans, the config, the log, and what ordinarily travels with them."""

from functools import cached_property

from onplan.base import limits
from onplan.base.paths import Patterns, folder_of, is_archived, is_named_for, name_of
from onplan.catalog.catalog import Catalog
from onplan.change import Change, FileChange
from onplan.config import CONFIG_PATH, Config, ConfigError, is_markdown, parse_config
from onplan.plan.model import Task
from onplan.scope.scope import Scope

PACKET_FILES = ("build.md", "build.patch", "candidate-manifest.sha256")
_HOOK_NAMES = ("commit-msg", "prepare-commit-msg", "pre-push")
_ADOPTION_FILES = (
    *(".pre-commit-config.yaml", ".gitattributes", ".github/workflows/*", ".gitlab-ci.yml", ".gitlab/onplan.yml"),
    *(".claude/settings.json", ".cursor/hooks.json", ".codex/hooks.json", ".gemini/settings.json", "*lefthook.*"),
    *(".config/lefthook.*", "**/pre-push/onplan.sh", "prek.toml", "AGENTS.md"),
    *(f"**/{name}{suffix}" for name in _HOOK_NAMES for suffix in ("", ".before-onplan")),
)
_NOTE_WORDS = (
    *("spec", "specification", "design", "note", "adr", "decision", "rfc", "research", "requirement"),
    *("brainstorm", "proposal"),
)


class PlanningPaths:
    def __init__(self, change: Change, config: Config, catalog: Catalog) -> None:
        self._change = change
        self._config = config
        self._catalog = catalog

    def __contains__(self, path: str) -> bool:
        if path in (CONFIG_PATH, self._config.log_path) or path in self._config.plans:
            return True
        file = self._change.files[path]
        return self._is_set_up(path) or self._is_archived_plan(file) or self._is_packet(path) or self._is_note(file)

    def _is_set_up(self, path: str) -> bool:
        """The commit that adopts onplan may carry what `init` writes. There is only one such commit."""
        config_file = self._change.files.get(CONFIG_PATH)
        if not config_file or config_file.old or self._config.exists:
            return False
        adopted = self._adopted_config
        return path in Patterns(_ADOPTION_FILES) or (
            is_markdown(path) and (path == adopted.log_path or path in adopted.plans)
        )

    @cached_property
    def _adopted_config(self) -> Config:
        """The config that this commit adds, which may put the log and the plans elsewhere."""
        entry, blobs = self._change.new_entry(CONFIG_PATH), self._change.before.blobs
        try:
            return parse_config(blobs.read(entry.oid, limits.CONFIG_BYTES) if entry and entry.is_file else b"")
        except ConfigError:
            return self._config

    def _is_archived_plan(self, file: FileChange) -> bool:
        """Moved from the plans to an archive. Any file but Markdown stays as it is, and out of the source."""
        sources = (
            self._removed_plan_paths.get(name_of(file.path), []) if not file.old and is_archived(file.path) else []
        )
        top = file.path.partition("/")[0] + "/"
        return any(
            is_markdown(file.path) or (source.old == file.new and (source.path.startswith(top) or is_archived(top)))
            for source in sources
        )

    @cached_property
    def _removed_plan_paths(self) -> dict[str, list[FileChange]]:
        by_name: dict[str, list[FileChange]] = {}
        for file in self._change.files.values():
            if not file.new and file.path in self._config.plans:
                by_name.setdefault(name_of(file.path), []).append(file)
        return by_name

    def _is_packet(self, path: str) -> bool:
        files = [folder_of(path) + name for name in PACKET_FILES]
        return path in files and (all(map(self._change.new_entry, files)) or all(map(self._change.old_entry, files)))

    def _is_note(self, file: FileChange) -> bool:
        """Markdown beside a new or changed plan: named as a spec or notes, or new and named in the plan."""
        if not file.new or not is_markdown(file.path) or not self._planned_tasks:
            return False
        if any(Scope(task, self._change.before, [file.path]).lists(file.path) for task in self._planned_tasks):
            return False  # it is the work
        is_named = not file.old and any(
            name_of(file.path) in task.section.document.prose for task in self._planned_tasks
        )
        return is_named or is_named_for(_NOTE_WORDS, file.path)

    @cached_property
    def _planned_tasks(self) -> list[Task]:
        files = self._change.files
        after = self._catalog.after(files.values())
        plans = map(after.plan, files if after is not self._catalog else ())
        return [task for plan in plans if plan.governs for task in plan.tasks]
