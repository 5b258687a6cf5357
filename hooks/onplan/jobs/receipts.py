"""The receipt that `onplan gate` leaves for a worktree when it passes."""

from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.change import Entry, Receipt
from onplan.git.repository import Repository

_FILE_NAME = "gate"


def write_receipt(repository: Repository, receipt: Receipt | None) -> None:
    """Store the receipt, or with None remove it."""
    import json

    path = repository.state_file(_FILE_NAME)
    if receipt:
        write_file(path, json.dumps(receipt._asdict() | {"untracked": sorted(receipt.untracked)}).encode())
    else:
        remove_file(path)


def read_receipt(repository: Repository) -> Receipt | None:
    """Return the stored receipt. A damaged one, or one whose commit is gone, is none: the gate is simply run again."""
    import json  # most commits need no receipt

    try:
        data = json.loads(read_if_present(repository.state_file(_FILE_NAME)) or b"")
        entries = {path: entry and Entry(*entry) for path, entry in data["entries"].items()}
        receipt = Receipt(data["task"], data["base"], entries, frozenset(data["untracked"]))
        return receipt if not receipt.base or repository.resolve(receipt.base) else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
