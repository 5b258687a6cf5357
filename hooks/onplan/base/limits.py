"""How much input is read. docs/limits.md states each of these."""

from onplan.base.errors import InputError, OnplanError

KIB = 1024
MIB = 1024 * KIB

PLAN_BYTES = 2 * MIB
PLAN_LINES = 30_000
ENTRY_LENGTH = 16_000
LIST_LINE_LENGTH = 64_000
LOG_BYTES = 16 * MIB
CONFIG_BYTES = 256 * KIB
MESSAGE_BYTES = 1 * MIB
EDITED_FILE_BYTES = 4 * MIB
SEARCHED_FILE_BYTES = 64 * MIB
REVIEWED_FILE_BYTES = 4 * MIB
REVIEWED_LINES = 2_000_000  # held at once, by the measure of `DiffReader`
LISTED_LINES = 500_000  # to read, commit by commit, in a review's JSON
PARSED_FILE_BYTES = 1 * MIB  # past any of these three, code is compared as if it had no grammar
PARSED_LINE_BYTES = 20 * KIB
PARSED_DEPTH = 300
RESEMBLING_PLACES = 1_000  # that are tried for one fragment in one file
COMPANION_BYTES = 1 * MIB
CONFLICTED_FILE_BYTES = 16 * MIB
TEST_REPORT_BYTES = 64 * MIB
CACHE_BYTES = 128 * MIB
CACHED_COMMITS = 100_000  # of one search of history. At about 400 bytes each, more would crowd out all else
YAML_DEPTH = 32
YAML_ALIASES = 100
YAML_NODES = 50_000
BRACE_EXPANSIONS = 256
PATTERNS = 1_000
PATH_LENGTH = 1_024
LISTED_PATHS = 20_000
TASKS_IN_A_PLAN = 2_000
CHECKS = 500


def too_large(name: str, limit: int) -> str:
    """Return the message for an input that is over its size limit."""
    size = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
    return f"{name} is too large: the size limit is {size}"


def require_size(data: bytes, name: str, limit: int) -> bytes:
    """Return the data. If it is over its size limit, raise an error that calls it `name`."""
    if len(data) > limit:
        raise OnplanError(too_large(name, limit))
    return data


def require_task_count(count: int) -> None:
    """Raise an error if a plan has too many tasks."""
    if count > TASKS_IN_A_PLAN:
        raise InputError(f"the plan is past the limit of {TASKS_IN_A_PLAN} tasks")
