"""Measures onplan beside gitlint and git, in one run. Prints Markdown tables; README.md has the method.

usage: benchmarks/run.py [--keep DIR] [PART...]
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import repos
from command import Command, medians
from crowded import CROWDED
from growing import GROWING, REVIEWED, dictated_tasks, past_the_limit
from lifelike import lifelike
from repos import ENV, git

PRE_COMMIT_CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: onplan, name: onplan, entry: onplan hook commit-msg, language: system, stages: [commit-msg]}
"""


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    print(*(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n", flush=True)


def against(title, times, baseline):
    rows = [(name, f"{value * 1000:.0f}", f"{value / times[baseline]:.2f}") for name, value in times.items()]
    table(title, ("Run", "ms", "Ratio"), rows)


def made(folder, name, build, *args, **options):
    return folder / name if (folder / name).exists() else build(folder / name, *args, **options)


def after_the_first_commit(root):
    return git(root, "rev-list", "--max-parents=0", "HEAD").strip() + "..HEAD"


def hook(root):
    subprocess.run(["onplan", "install"], cwd=root, env=ENV, check=True, capture_output=True)
    return Command(root, str(root / ".git/hooks/commit-msg"), ".git/MESSAGE")


def agent(root, n):
    (root / ".git/onplan").mkdir(exist_ok=True)
    (root / ".git/onplan/task").write_text(repos.task_id(n) + "\n")
    event = {"cwd": str(root), "tool_name": "Write", "tool_input": {"file_path": str(root / "src/service/unit_0.rs")}}
    return Command(root, "onplan", "hook", "agent", stdin=json.dumps(event))


def commit(folder):
    small = made(folder, "small", repos.ready_to_commit)
    commands = {
        "gitlint": Command(small, "gitlint", "--msg-filename", ".git/MESSAGE"),
        "commit-msg hook": hook(small),
        "commit-msg hook, no config file": hook(made(folder, "plain", repos.ready_to_commit, config=False)),
        "commit-msg hook, nothing cached": first_run(made(folder, "cold", repos.ready_to_commit)),
        "`onplan check -F`": Command(small, "onplan", "check", "-F", ".git/MESSAGE"),
        "agent hook": agent(small, 0),
    }
    against("One commit", medians(commands, 101), "gitlint")
    event = json.dumps({"cwd": str(small), "tool_name": "Bash", "tool_input": {"command": "ls -la src | head"}})
    commands = {
        "bare Python": Command(small, sys.executable, "-c", "pass"),
        "agent hook, another command": Command(small, "onplan", "hook", "agent", stdin=event),
    }
    against("A tool call that is no edit", medians(commands, 31), "bare Python")


def daily(folder):
    """Each round commits one change, so that every command has something new to read, as it has in daily use."""
    root = made(folder, "lifelike-daily", repos.build, lifelike(2_000))
    git(root, "reset", "-q", "--hard")
    source = root / git(root, "ls-files", "src").split()[0]
    (root / ".git/MESSAGE").write_text("fix: tidy the cart\n\nIt had a line that nothing needed.\n")

    def stage():
        source.write_text(source.read_text() + "tidy = 1\n")
        git(root, "add", "-A")

    def commit_and_stage():
        git(root, "commit", "-q", "--no-verify", "-F", ".git/MESSAGE")
        stage()

    stage()
    shutil.rmtree(root / ".git/onplan", ignore_errors=True)
    first = Command(root, "onplan", "status").seconds()
    commands = {
        "gitlint": Command(root, "gitlint", "--msg-filename", ".git/MESSAGE"),
        "commit-msg hook, on a commit of no task": hook(root),
        "`onplan status`": Command(root, "onplan", "status"),
        "An agent's brief": Command(root, "onplan", "hook", "agent", stdin='{"hook_event_name": "SessionStart"}'),
        "`onplan lint`": Command(root, "onplan", "lint"),
        "`onplan doctor`": Command(root, "onplan", "doctor"),
    }
    commands["commit-msg hook, on a commit of no task"].after = commit_and_stage
    against("Daily use", medians(commands, 31) | {"The first `status` in a clone": first}, "gitlint")


def first_run(root):
    command = hook(root)
    command.after = lambda: shutil.rmtree(root / ".git/onplan", ignore_errors=True)
    command.after()
    return command


def history(folder):
    times = []
    for count in (10_000, 100_000):
        root = made(folder, f"push-{count}", repos.ready_to_push, plans=20, before=count, since=50)
        old, new = git(root, "rev-parse", "HEAD~1", "HEAD").split()
        old_plan = made(folder, f"old-{count}", repos.ready_to_commit, plans=20, since=count)
        ref = "refs/heads/main"
        commands = {
            "pre-push": Command(root, "onplan", "hook", "pre-push", "origin", stdin=f"{ref} {new} {ref} {old}\n"),
            "`onplan ci`": Command(root, "onplan", "ci", "--base", old),
            "The first commit in a clone": first_run(
                made(folder, f"clone-{count}", repos.ready_to_commit, plans=20, before=count, since=50)
            ),
            "The same, if the plan is older than all the other commits": first_run(old_plan),
            "That commit again, or after `onplan start`": hook(old_plan),
        }
        times.append(commands)
    rows = []
    for name in times[0]:
        short, long = medians(dict(enumerate(commands[name] for commands in times)), 9).values()
        rows.append((name, f"{short * 1000:.0f}", f"{long * 1000:.0f}", f"{long / short:.2f}"))
    table("A long history", ("Run", "ms at 10,000 commits", "ms at 100,000", "Ratio"), rows)


def scale(folder):
    small = made(folder, "small", repos.ready_to_commit)
    large = made(folder, "large", repos.ready_to_commit, plans=2_000, rows=10_000, before=100_000, since=50)
    first = first_run(large).seconds()
    commands = {
        "small repository": hook(small),
        "large repository": hook(large),
        "large, agent hook": agent(large, 1999),
    }
    against("Many plans", medians(commands, 15) | {"large, first run": first}, "small repository")


def ranges(folder):
    rows = []
    for count, size in ((1_000, None), (1_000, 1_000), (1_000, 10_000), (1_000, 24_000), (10_000, 1_000)):
        if size:
            root = made(folder, f"range-{count}-{size}", repos.planned_history, count, size)
        else:
            root = made(folder, "lifelike", repos.build, lifelike(count))
        span = f"HEAD~{count}..HEAD"
        commands = {
            "onplan": Command(root, "onplan", "check", span),
            "git": Command(root, "git", "log", "--raw", "--numstat", span),
        }
        times = medians(commands, 5 if count == 1_000 else 3)
        gitlint = Command(root, "gitlint", "--commits", span).seconds() if count == 1_000 else None
        speed_up = f"{gitlint / times['onplan']:.1f}" if gitlint else "not run"
        figures = (f"{times['onplan']:.2f}", f"{times['onplan'] / times['git']:.1f}", speed_up)
        shape = f"each with a plan of {size // 1000} KB" if size else "mostly unplanned"
        rows.append((f"{count:,}", shape, *figures, commands["onplan"].megabytes()))
    table("Ranges", ("Commits", "Shape", "s", "x git log", "x faster than gitlint", "MB, onplan / git"), rows)


def size(folder):
    rows = []
    for files, megabytes in ((1_000, 0), (10_000, 0), (1, 20), (1, 200)):
        root = made(folder, f"size-{files}-{megabytes}", repos.one_big_commit, files, megabytes)
        command = Command(root, "onplan", "check", "-m", "data: import", status=int(bool(megabytes)))
        name = f"one file of {megabytes} MB" if megabytes else f"{files:,} files"
        rows.append((name, f"{medians({name: command}, 5)[name]:.2f}", command.megabytes()))
    table("Large commits", ("Commit", "s", "MB, onplan / git"), rows)


def checks(folder):
    kinds = {
        "no-check": "",
        "contains-in-one-file": "{file: new.py, contains: def total}",
        "never_adds-anywhere": "{file: '**', never_adds: TODO}",
        "lacks-anywhere": "{file: '**', lacks: [numpy, pandas]}",
        "count-anywhere": "{file: '**', contains: def total, count: 1}",
    }
    times = []
    for count in (1_000, 100_000):
        root = made(folder, f"files-{count}", repos.many_files, count, kinds)
        commands = {name: Command(root, "onplan", "check", "-m", name) for name in kinds}
        grep = Command(root, "git", "grep", "-l", "-F", "-e", "numpy", "-e", "pandas", "HEAD", "--", "src", status=1)
        times.append(medians(commands | {"git grep": grep}, 9))
    rows = [(name, *(f"{seconds[name] * 1000:.0f}" for seconds in times)) for name in times[0]]
    table("Checks", ("Plan", "ms at 1,000 files", "ms at 100,000"), rows)


def growth(folder):
    rows = []
    for kind, (commits, count) in GROWING.items():
        roots = [made(folder, f"{commits.__name__}-{n}", repos.build, commits(n)) for n in (count, 10 * count)]
        spans = {root: after_the_first_commit(root) for root in roots}
        small, large = medians(
            {
                root: Command(root, "onplan", "check", spans[root], status=int(commits is past_the_limit))
                for root in roots
            },
            3,
        ).values()
        rows.append((f"{10 * count:,} {kind}", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"))
    table("Growth", ("Input", "s at a tenth", "s", "Ratio"), rows)


def crowded(folder):
    rows = []
    for kind, (command_for, count) in CROWDED.items():
        commands = {n: command_for(folder / f"{command_for.__name__}-{n}", n) for n in (count, 10 * count)}
        small, large = medians(commands, 3).values()
        figures = (f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", commands[10 * count].megabytes())
        rows.append((f"{10 * count:,} {kind}", *figures))
    table("Very many of one thing", ("Input", "s at a tenth", "s", "Ratio", "MB, onplan / git"), rows)


def review(folder):
    histories = {
        "1 KB plans that dictate nothing": made(folder, "review-1", repos.planned_history, 100, 1_000),
        "10 KB plans whose blocks are all left out": made(folder, "review-10", repos.planned_history, 100, 10_000),
        "Plans that dictate 60 lines each": made(folder, "review-dictated", repos.build, dictated_tasks(100)),
    }
    rows = []
    for name, root in histories.items():
        times = medians({word: Command(root, "onplan", word, "HEAD~100..HEAD") for word in ("check", "review")}, 15)
        rows.append(
            (name, *(f"{value * 1000:.0f}" for value in times.values()), f"{times['review'] / times['check']:.2f}")
        )
    table("Review of 100 commits", ("Range", "check, ms", "review, ms", "Ratio"), rows)
    rows = []
    for kind, (commits, count) in REVIEWED.items():
        roots = [made(folder, f"{commits.__name__}-{n}", repos.build, commits(n)) for n in (count, 10 * count)]
        commands = {root: Command(root, "onplan", "review", after_the_first_commit(root)) for root in roots}
        small, large = medians(commands, 3).values()
        figures = (f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", commands[roots[1]].megabytes())
        rows.append((f"{10 * count:,} {kind}", *figures))
    table("Growth of a review", ("Input", "s at a tenth", "s", "Ratio", "MB, onplan / git"), rows)


def runners(folder):
    commands = {}
    for name in ("no hook", "native hook", "pre-commit", "prek"):
        root = made(folder, name.replace(" ", "-"), repos.ready_to_commit)
        if name.startswith("pre"):
            (root / ".pre-commit-config.yaml").write_text(PRE_COMMIT_CONFIG)
            subprocess.run([name, "install", "-t", "commit-msg"], cwd=root, env=ENV, check=True, capture_output=True)
        elif name == "native hook":
            hook(root)

        def undo(root=root):
            git(root, "reset", "-q", "--soft", "HEAD~1")

        commands[name] = Command(root, "git", "commit", "-q", "-F", ".git/MESSAGE", after=undo)
    against("A whole `git commit`", medians(commands, 15), "native hook")


def main():
    parts = {"commit": commit, "daily": daily, "history": history, "scale": scale, "range": ranges, "size": size}
    parts |= {"checks": checks, "growth": growth, "crowded": crowded, "review": review, "runners": runners}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the repositories here, and reuse them")
    args = parser.parse_args()
    ENV["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), ENV["PATH"]])
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {git('.', 'version')}",
        end="",
    )
    with tempfile.TemporaryDirectory(prefix="onplan-bench-") as scratch:
        ENV["PRE_COMMIT_HOME"] = ENV["PREK_HOME"] = f"{scratch}/cache"
        for name in args.parts or parts:
            parts[name]((args.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
