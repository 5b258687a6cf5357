"""For each dialect, the reader that fills in a task's contract. Only `on_demand` imports this package."""

from onplan.plan.contracts import files_affected, gsd, main, spec_kit, superpowers
from onplan.plan.model import ContractReader

# By the dialect's name. A plain plan is not here: its list is read to find the task at all, and brings its own reader.
READERS: dict[str, ContractReader] = {
    "main": main.read_contract,
    "superpowers": superpowers.read_contract,
    "gsd": gsd.read_contract,
    "files-affected": files_affected.read_contract,
    "spec-kit": spec_kit.read_contract,
}
