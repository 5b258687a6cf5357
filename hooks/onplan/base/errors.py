"""The errors that end a run with exit 2, and the other exit codes of a run that gave no verdict."""

COULD_NOT_CHECK, OUR_BUG, INTERRUPTED = 2, 3, 130


class OnplanError(Exception):
    """Something could not be read or checked. The message names the cause and, where there is one, the fix."""

    next_steps: tuple[str, ...] = ()  # lines to print below the error


class InputError(OnplanError):
    """A fault at a known line of a file that someone wrote."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(f"line {line}: {reason}")
        self.reason = reason
        self.line = line


class ShallowError(OnplanError):
    """The check needs a commit that this shallow clone does not have."""

    def __init__(self, needed: str) -> None:
        super().__init__(
            f"this clone is too shallow: {needed}. Run `git fetch --unshallow`; "
            "in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`."
        )


class MissingObjectError(OnplanError):
    """The repository lacks an object that a commit or tree names."""

    def __init__(self, oid: str) -> None:
        super().__init__(f"git object {oid} is missing: fetch again, or run `git fsck` to see what is damaged")
        self.oid = oid
