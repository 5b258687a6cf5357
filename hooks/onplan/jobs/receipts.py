"""The receipt that `onplan gate` leaves for a worktree's last run."""

from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.change import Entry, Receipt
from onplan.git.repository import Repository

# A failure has a file of its own, since an older onplan in a hook would take any receipt in the first for a pass.
_PASSED, _FAILED = "gate", "gate-failed"


def write_receipt(repository: Repository, receipt: Receipt | None) -> None:
    """Store the receipt in place of any earlier one, or with None only remove that."""
    import json

    for name in (_PASSED, _FAILED):
        remove_file(repository.state_file(name))
    if receipt:
        data = receipt._asdict() | {"untracked": sorted(receipt.untracked)}
        write_file(repository.state_file(_FAILED if receipt.problem else _PASSED), json.dumps(data).encode())


def read_receipt(repository: Repository) -> Receipt | None:
    """Return the stored receipt. A damaged one, or one whose commit is gone, is none: the gate is simply run again."""
    import json  # most commits need no receipt

    stored = read_if_present(repository.state_file(_PASSED)) or read_if_present(repository.state_file(_FAILED))
    try:
        data = json.loads(stored or b"")
        entries = {path: entry and Entry(*entry) for path, entry in data["entries"].items()}
        tests = None if data.get("tests") is None else int(data["tests"])
        printed = (tests, data.get("last_line"), data.get("problem"))
        receipt = Receipt(data["task"], data["base"], entries, frozenset(data["untracked"]), *printed)
        return receipt if not receipt.base or repository.resolve(receipt.base) else None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None
