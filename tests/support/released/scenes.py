"""The repositories in which a release was run, to record what it stores and prints.

The upgrade test builds them again, commit for commit, so a change here means recording each release again.
"""

from repos import LOG, PLAN, SUBJECT, TASK, front_matter, planned_repo

STOP_REASON = "the stock has no totals"
LOOSE_PLAN = "notes/stock.md"
WAIVED = f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- it moved"
OTHERS = {f"docs/plans/o{n}.md": front_matter(f"other {n}", create=f"o{n}.py") for n in range(16)}
DETAILED = f"""\
{PLAN.replace("`src/cart.py`", "`src/cart.py` (+1 -0)")}- Do not touch: `vendor/`

## Edits

In `src/cart.py`, replace

```python
item_3 = 3
```

with

```python
item_3 = 4
```

## Done when

- `grep -rn stock_3 src` prints nothing.
- The commit adds at most 30 lines.
- The cart feels quicker.
"""
RESTATED = """\
- `src/totals.py` defines `total`.

  ```onplan
  checks: [{file: src/totals.py, contains: "def total("}]
  gate: {tests: ">=2"}
  ```

## Interfaces

```python
def total():
    return sum(prices)
```
"""
APPROVING = "preset: relaxed\nagent: {start_approved_plans: true}\n"
APPROVAL = {
    "hook_event_name": "PostToolUse",
    "tool_name": "ExitPlanMode",
    "tool_response": {"plan": "# Sums\n\n## Files to Modify\n\n- `src/stock.py`\n", "filePath": "notes/sums.md"},
}
# For each way of setting a project up: the options of `init`, and the project's own files before that.
SET_UPS = {
    "husky": ("", {".husky/commit-msg": "true\n", ".husky/pre-push": "cat > .git/pushed\n"}),
    "lefthook": ("", {"lefthook.yml": "pre-commit:\n  commands:\n    lint:\n      run: make\n"}),
    "pre-commit": ("", {".pre-commit-config.yaml": "repos: []\n"}),
    "tracked folder": ("", {}),
    "agents": ("--agent claude --agent codex --agent cursor --agent gemini --agents-md --log", {LOG: None}),
    "github": ("--ci github", {}),
    "gitlab": ("--ci gitlab", {}),
}


def with_a_loose_plan(root):
    """A plan that git ignores, after an older commit that happens to have its subject."""
    repo = planned_repo(root, None, "preset: strict\n", {LOG: None, ".gitignore": "notes/\n"})
    repo.stray().land("stock: count")
    return repo.write({LOOSE_PLAN: front_matter("stock: count", modify="src/stock.py")})


def before_the_gate(root):
    """Work that creates, modifies and deletes a file, beside an untracked one that the task does not list."""
    config = "gate: {run: echo ok, required: true}\n"
    repo = planned_repo(root, PLAN + "- Delete: `src/stock.py`\n", config)
    return repo.do_task().write({"src/stock.py": None, "scratch.txt": "s\n"})


def with_one_id_twice(root):
    """Two plans that give their tasks the same id, so that a started task is stored with its plan."""
    files = {f"{name}/plan.md": front_matter(name, create=f"{name}.py") for name in ("one", "two")}
    return planned_repo(root, None, "plans: [one/, two/]\n", files | {LOG: None})


def before_set_up(root, name):
    repo = planned_repo(root, config="preset: strict\n", files=SET_UPS[name][1])
    if name == "tracked folder":
        repo.git("config", "core.hooksPath", ".githooks")
    return set_up_husky(repo) if name == "husky" else repo


def set_up_husky(repo, folder=".husky"):
    """Does what `npx husky` does."""
    runner = 'own=$(dirname "$(dirname "$0")")/$(basename "$0"); [ ! -f "$own" ] || sh -e "$own" "$@"\n'
    repo.write({f"{folder}/_/.gitignore": "*", f"{folder}/_/h": runner})
    for name in ("commit-msg", "prepare-commit-msg", "pre-push"):
        repo.script(f"{folder}/_/{name}", '. "$(dirname "$0")/h"')
    repo.git("config", "core.hooksPath", f"{folder}/_")
    return repo


def with_much_to_cache(root):
    """Enough plans and commits for every cache to be written."""
    config = "line_limit: {max: 30}\n"
    repo = planned_repo(root, PLAN.replace("`src/totals.py`", "`src/totals.py` (+3 -0)"), config, OTHERS)
    repo.add_commits(2100)
    return repo


def with_much_to_report(root):
    """A plan of many parts, a faulty one, and a commit that departs from its plan, to fill the lists in JSON."""
    faulty = {"docs/plans/faulty.md": "Commit subject: faulty\n"}
    repo = planned_repo(root, DETAILED, "waivable: [scope]\n", faulty)
    repo.do_task().append("src/cart.py").stray().write({"other.py": "o\n"}).land(WAIVED)
    repo.onplan("packet", "make", "../packet", "--commit", "HEAD").expect(0)
    return repo


JSON_COMMANDS = [
    "check HEAD --format json",
    "check HEAD --format sarif",
    "check HEAD --format gitlab",
    "ci --base main --format json",
    f"show {TASK} --format json",
    "show faulty --format json",
    "lint --format json",
    "status --format json",
    "audit --format json",
    "packet verify ../packet --format json",
]


def keys_of(data, prefix=""):
    """Every key at any depth, as `outer.inner`."""
    if isinstance(data, list):
        return {key for item in data for key in keys_of(item, prefix)}
    items = data.items() if isinstance(data, dict) else ()
    return {key for name, value in items for key in {prefix + name, *keys_of(value, f"{prefix}{name}.")}}
