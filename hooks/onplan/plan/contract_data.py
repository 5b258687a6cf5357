"""A contract as plain data, for keeping it between runs."""

import marshal
from collections.abc import Callable

from onplan.plan.contract import Check, Contract, Edit, Fault, Gate, Listed, Number, Use

_RECORDS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("files", "forbidden", "staged"), Listed),
    **dict.fromkeys(("unread", "bad_blocks", "faults"), Fault),
    "numbers": Number,
    "edits": Edit,
    "checks": Check,
    "gates": Gate,
    "uses": Use,
}


def as_bytes(contract: Contract) -> bytes:
    """Return the contract in the form in which it is cached."""
    fields = vars(contract).items()
    return marshal.dumps({name: list(map(tuple, value)) if name in _RECORDS else value for name, value in fields})


def from_bytes(data: bytes) -> Contract:
    """Return the contract that `as_bytes` stored."""
    contract = Contract()
    for name, value in marshal.loads(data).items():
        setattr(contract, name, [_RECORDS[name](*row) for row in value] if name in _RECORDS else value)
    return contract
