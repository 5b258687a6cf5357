"""Runs one command of the benchmark, and measures its time and its memory."""

import statistics
import subprocess
import sys
import tempfile
import time

import psutil

from repos import ENV


class Command:
    def __init__(self, root, *argv, stdin="", status=0, after=None):
        self.root, self.argv, self.stdin, self.status, self.after = root, argv, stdin, status, after

    def seconds(self):
        start = time.perf_counter()
        done = subprocess.run(self.argv, cwd=self.root, env=ENV, input=self.stdin, capture_output=True, text=True)
        elapsed = time.perf_counter() - start
        if done.returncode != self.status:
            sys.exit(f"{self.argv} gave exit {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        if self.after:
            self.after()
        return elapsed

    def megabytes(self):
        """The peak resident memory of onplan itself, and of its largest git, sampled every 5 ms."""
        own = largest_git = 0
        with tempfile.TemporaryFile("w+") as stdin:
            stdin.write(self.stdin)
            stdin.seek(0)
            quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            process = psutil.Popen(self.argv, cwd=self.root, env=ENV, stdin=stdin, **quiet)
        while process.poll() is None:
            try:
                own = max(own, process.memory_info().rss)
                largest_git = max([largest_git, *(child.memory_info().rss for child in process.children())])
            except psutil.Error:
                continue
            time.sleep(0.005)
        return f"{own / 1e6:.0f} / {largest_git / 1e6:.0f}"


def medians(commands, runs):
    """Interleaved, so that a noisy machine is noisy for all alike."""
    rounds = [[command.seconds() for command in commands.values()] for _ in range(runs)]
    return dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))
