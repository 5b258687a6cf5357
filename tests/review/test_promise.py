"""A changed line that the review leaves out really was given by the plan."""

import os
import random
from collections import Counter

import pytest

from repos import SUBJECT
from reviews import edit, fenced, plan_with, repo_with, review

SEEDS = range(int(os.environ.get("ONPLAN_REVIEWS", "4")))
# Each has few kinds of line, so that equal lines are common and a diff can line them up in many ways.
SHAPES = {
    "py": ["if total > {n}:", "    total = {n}", "    return total", "join(' ', {n})", "pass"],
    "rs": ["if total > {n} {{", "    total = {n};", "}}", "add(", "    {n},", ");", 'log("a b");'],
    "ts": ["total = {n};", "add({n}, -1);", "join(' ', {n});", "if (total) stop();", "const f{n} = () => ({{}});"],
    "sh": ["rm -r /tmp/a{n}", "  cd ..", "fi", "echo 'a b'"],
}


def program(pick, extension, count, first):
    """Its first and last lines are unlike any other, as an edit's before block must be."""
    end = ";" if extension == "ts" else ""
    body = [pick.choice(SHAPES[extension]).format(n=first + n) for n in range(count)]
    return [f"start({first}){end}", *body, f"end({first}){end}"]


def text(lines):
    return "".join(line + "\n" for line in lines)


def dictated_change(kind, extension, pick):
    """Return the plan, the other files that it starts from, and the file before and after."""
    path, old = f"src/a.{extension}", program(pick, extension, 8, 100)
    one, two = program(pick, extension, 5, 200), program(pick, extension, 3, 300)
    if kind == "given file":
        plan = plan_with(f"- Copy, from `docs/plans/shop/files/`: `{path}`")
        return plan, {f"docs/plans/shop/files/{path}": text(one)}, None, one
    if kind == "exact edits":
        steps = f"\n### `{path}`\n" + edit(1, text(old[:3]), text(one)) + edit(2, text(old[-1:]), text([old[-1], *two]))
        return plan_with(f"- Modify: `{path}`", steps), {}, old, [*one, *old[3:], *two]
    steps = fenced(text(one)) + fenced(text(two))
    if kind == "blocks in a new file":
        return plan_with(f"- Create: `{path}`", steps), {}, None, one + two
    return plan_with(f"- Modify: `{path}`", steps), {}, old, [*old[:1], *one, *old[1:], *two]


def slips(lines, fixed):
    """Yield every way to add, change, move or remove one line, with the line that must then be shown, if any."""
    for at, line in enumerate(lines):
        if at in fixed:
            continue
        rest = lines[:at] + lines[at + 1 :]
        yield rest, None
        yield [*lines[:at], "slip()", *lines[at:]], "slip()"
        yield [*lines[:at], line, *lines[at:]], None
        for changed in {line + "1", line.replace("' '", "''").replace("a b", "a  b").replace("/tmp", "/ tmp")} - {line}:
            yield [*rest[:at], changed, *rest[at:]], changed
        yield from (([*rest[:to], line, *rest[to:]], None) for to in range(len(lines)))


def siblings(repo, path, versions, parent="main^0", subject=SUBJECT):
    """Make each version of the file a commit on the parent, and return their ids."""
    script = "".join(
        f"commit refs/heads/v{n}\ncommitter T <t@example.com> 1770000000 +0000\ndata {len(subject)}\n{subject}\n"
        f"from {parent}\nM 100644 inline {path}\ndata {len(version)}\n{version}\n"
        for n, version in enumerate(versions)
    )
    repo.run("git", "fast-import", "--quiet", "--force", stdin=script).expect(0)
    return repo.git("rev-parse", *(f"v{n}" for n in range(len(versions)))).split()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["given file", "exact edits", "blocks in a new file", "blocks among old lines"])
def test_any_slip_in_a_dictated_change_is_shown(tmp_path, kind, seed):
    extension = list(SHAPES)[seed % len(SHAPES)]
    plan, files, old, new = dictated_change(kind, extension, random.Random(seed))
    path = f"src/a.{extension}"
    repo = repo_with(tmp_path, plan, files | {path: old and text(old)})
    # A block does not say where it goes, so moving an old line past a whole one is no slip.
    fixed = {0, *range(8, len(new) - 5)} if kind == "blocks among old lines" else ()
    cases = {text(lines): line for lines, line in slips(new, fixed) if lines != new}
    if extension not in ("rs", "ts"):
        cases |= {text([*new[:at], "  " + line, *new[at + 1 :]]): None for at, line in enumerate(new)}
    honest, *slipped = siblings(repo, path, [text(new), *cases])
    found = review(repo, honest, *slipped)
    [task] = found["tasks"]
    shown = {}
    for line in task["to_read"]:
        shown.setdefault(line["commit"], []).append(line["text"])
    assert honest not in shown
    hidden = [
        version.splitlines()
        for commit, (version, line) in zip(slipped, cases.items(), strict=True)
        if commit not in shown or (line and line not in shown[commit])
    ]
    assert not hidden, f"{len(hidden)} slips are hidden: {old} became {hidden[0]}, and the plan gives {new}"
    check_net_changes(found["files"], cases, honest=1)
    later = siblings(repo, path, list(cases), honest, "Tidy up")
    check_net_changes(review(repo, "^main", *later)["files"], cases, honest=0)


def check_net_changes(files, cases, honest):
    """Each line of commits has a net change of its own. All but the honest ones have lines to read."""
    assert Counter(bool(file["to_read"]) for file in files) == Counter({True: len(cases), False: honest})
    shown = Counter(text for file in files for text in {line["text"] for line in file["to_read"]})
    assert not Counter(filter(None, cases.values())) - shown
