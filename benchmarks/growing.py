"""Histories whose cost depends on one thing that there may be many of. Each yields its commits for a count."""

PLAN = "docs/plans/p.md"
START = ("Start", {".onplan.yaml": "version: 1\n"})
NO_LINE_LIMIT = {".onplan.yaml": "version: 1\nrules:\n  line-limit: off\n"}
WORK = ("add 0", {"s/0.py": "x\n"})


def task(n, fields="", subject=None):
    return f"**Commit subject:** `{subject or f'add {n}'}`\n{fields}\n## Files\n\n- Create: `s/{n}.py`\n"


def functions(numbers):
    return "".join(f"def step_{n}(request):\n    total = request.count * {n}\n    return total\n\n" for n in numbers)


def fenced(code):
    return f"\nWrite this.\n\n```python\n{code}```\n"


def formatted(code):
    return code.replace("(request)", "(\n    request,\n)").replace(" * ", "*")


def optional_paths(count):
    yield "Plan", {PLAN: task(0) + "".join(f"- Test: `t/{n}.py`\n" for n in range(count))}
    yield WORK


def long_line(count):
    yield "Plan", {PLAN: task(0) + "\n" + "1 " * (count // 2) + "\n"}
    yield WORK


def past_the_limit(count):
    yield from long_line(count)


def shared_subject(count):
    yield "Plan", {f"docs/plans/{n}.md": task(n, subject="add it") for n in range(count)}
    yield from (("add it", {f"s/{n}.py": "x\n"}) for n in range(count))


def chained(count):
    after = [f"**Depends on:** `c/{n - 1}`\n" if n else "" for n in range(count)]
    yield START
    yield "Plan", {f"docs/plans/c/{n}.md": task(n, after[n]) for n in range(count)}


def ticked(count):
    section = (
        "### Task {0}: go\n**Files:**\n- Create: `s/{0}.py`\n\n- [ ] Step\n\n```sh\ngit commit -m 'add {0}'\n```\n"
    )
    text = "".join(map(section.format, range(count)))
    yield "Plan", {PLAN: text}
    yield from ((f"add {n}", {PLAN: text.replace("[ ]", "[x]", n + 1), f"s/{n}.py": "x\n"}) for n in range(count))


def planned_in_turn(count):
    yield START
    for n in range(count):
        yield "Plan", {f"docs/plans/{n}.md": task(n)}
        yield f"add {n}", {f"s/{n}.py": "x\n"}


def squashed(count):
    yield "Plan", {f"docs/plans/{n}.md": task(n) for n in range(count)}
    yield "All (#1)\n\n" + "".join(f"* add {n}\n" for n in range(count)), {f"s/{n}.py": "x\n" for n in range(count)}


def step_files(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n\n" + "".join(f"- Update `u/{n}.py`.\n" for n in range(count))}
    yield WORK[0], WORK[1] | {f"u/{n}.py": "x\n" for n in range(count)}


def blocks(count):
    entries = "".join(f"- Create: `t/{n}.py`\n" for n in range(count))
    steps = "".join(f"`t/{n}.py` starts with exactly this.\n\n```\nx\n```\n\n" for n in range(count))
    yield "Plan", {PLAN: f"{task(0)}{entries}\n## Steps\n\n{steps}"}
    yield WORK[0], WORK[1] | {f"t/{n}.py": "x\n" for n in range(count)}


def formatted_edit(count):
    old = functions(range(count // 4))
    before, after = "    total = request.count * 0\n", "    total = 0\n"
    edit = f"\n## Edits\n\n### `s/0.py`\n\n**E1.** The line\n\n```\n{before}```\n\nbecomes\n\n```\n{after}```\n"
    yield "Plan", {PLAN: task(0).replace("Create", "Modify") + edit, "s/0.py": old} | NO_LINE_LIMIT
    yield "add 0", {"s/0.py": formatted(old.replace(before, after))}


def formatted_signature(count):
    check = f"\n```onplan\nchecks:\n  - {{file: s/0.py, contains: 'def step_{count // 4 - 1}(request):'}}\n```\n"
    yield "Plan", {PLAN: task(0) + check} | NO_LINE_LIMIT
    yield "add 0", {"s/0.py": formatted(functions(range(count // 4)))}


# Each with the smaller of its two counts.
GROWING = {
    "optional paths": (optional_paths, 600),
    "characters in one line of a list": (long_line, 6_000),
    "characters in one line, which is refused": (past_the_limit, 190_000),
    "tasks that share a subject": (shared_subject, 10),
    "chained plans in a commit": (chained, 300),
    "tasks of one plan, each ticked in its own commit": (ticked, 30),
    "tasks, each planned and then done": (planned_in_turn, 100),
    "tasks in one squash": (squashed, 100),
    "files that only steps name": (step_files, 300),
    "files, each with a block to check": (blocks, 200),
    "lines in a file with an exact edit, all formatted": (formatted_edit, 2_500),
    "lines in a file that must contain a line, all formatted": (formatted_signature, 2_500),
}


def dictated_tasks(count):
    code = [functions(range(20 * n, 20 * n + 20)) for n in range(count)]
    yield "Plan", {f"docs/plans/{n}.md": task(n) + "\n## Steps\n" + fenced(code[n]) for n in range(count)}
    yield from ((f"add {n}", {f"s/{n}.py": code[n] + "print(1)\n"}) for n in range(count))


def long_file(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + fenced(functions([1]))}
    yield "add 0", {"s/0.py": functions(range(count // 4))}


def changed_tests(count):
    tests = "".join(f"def test_{n}():\n    assert step({n}) == 1\n" for n in range(count // 2))
    yield "Plan", {PLAN: task(0), "tests/test_a.py": tests}
    yield "add 0", {"s/0.py": "x\n", "tests/test_a.py": tests.replace("0) ==", "0) >=")}


def long_block(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + fenced(functions(range(count // 4)))}
    yield "add 0", {"s/0.py": functions(n + (n % 10 == 0) * count for n in range(count // 4))}


def formatted_block(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + fenced(functions(range(count // 4)))}
    yield "add 0", {"s/0.py": formatted(functions(range(count // 4)))}


def equal_lines(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + fenced("x = 1\n" * count)}
    yield "add 0", {"s/0.py": ("x = 1\n" * 99 + "y = 1\n") * (count // 100)}


def many_blocks(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + "".join(fenced(functions([n])) for n in range(count))}
    yield "add 0", {"s/0.py": functions(range(count))}


def missing_blocks(count):
    yield "Plan", {PLAN: task(0) + "\n## Steps\n" + "".join(fenced(functions([n])) for n in range(count))}
    yield "add 0", {"s/0.py": functions(range(count)).replace("request.count", "request.size")}


def test_files(count):
    tests = {f"tests/test_{n}.py": f"def test_{n}():\n    assert step({n}) == 1\n" for n in range(count)}
    yield "Plan", {PLAN: task(0)} | tests
    yield "add 0", {"s/0.py": "x\n"} | {path: text.replace("==", ">=") for path, text in tests.items()}


def removed_lines(count):
    edit = "\n## Edits\n\n### `s/0.py`\n\n**E1.** The line\n\n```\na = 1\n```\n\nbecomes\n\n```\na = 2\n```\n"
    yield "Plan", {PLAN: task(0).replace("Create", "Modify") + edit, "s/0.py": "a = 1\n" + "x = 1\n" * count}
    yield "add 0", {"s/0.py": "a = 2\n"}


def one_file_in_turn(count):
    plans = {f"docs/plans/{n}.md": task(n) + "- Modify: `all.py`\n\n## Steps\n" for n in range(count)}
    yield "Plan", {path: text + fenced(functions([n])) for n, (path, text) in enumerate(plans.items())} | {"all.py": ""}
    for n in range(count):
        yield f"add {n}", {f"s/{n}.py": "x\n", "all.py": functions(range(max(n - 20, 0), n + 1))}


def added_lines(count):
    yield "Plan", {PLAN: task(0)}
    for n in range(count // 20_000):
        numbers = {f"s/{n}/{k}.py": range(5_000 * n + 100 * k, 5_000 * n + 100 * k + 100) for k in range(50)}
        yield f"Import {n}", {path: functions(some) for path, some in numbers.items()}


# The same, for the review of all but the first commit.
REVIEWED = {
    "lines in a new file": (long_file, 5_000),
    "lines in a file of tests, of which a tenth change": (changed_tests, 2_500),
    "lines in one block": (long_block, 2_500),
    "lines in one block, all formatted": (formatted_block, 2_500),
    "equal lines in one block": (equal_lines, 2_500),
    "blocks in one plan": (many_blocks, 300),
    "blocks that the commit alters": (missing_blocks, 300),
    "files of tests, each changed": (test_files, 600),
    "equal lines removed beside an exact edit": (removed_lines, 1_000),
    "tasks that change one file": (one_file_in_turn, 100),
    "added lines": (added_lines, 200_000),
}
