"""Fuzzes one reader with atheris, outside CI. Turn each finding into a case in test_found_by_fuzzing.py.

usage: python tests/support/fuzz.py plan|block|log|message|config [SECONDS]
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onplan"]):
    from readers import PIECES, READERS
    from repos import LOG_TEXT, PLAN

BLOCKS = [
    "checks:\n  - {file: [src/a.py, '!b/', 'c/{d,e}'], contains: [x, y], count: '>=2'}\n",
    "checks:\n  - file: '**'\n    lacks: |\n      x\n    never_adds: [y]\n    only_adds: true\n",
    "checks: [{file: a, same_as: b, executable: no, min_lines: 1, max_lines: 2}]\ngate: {last_line: ok, tests: 3}\n",
    "subject: [a, b]\nbranch: m\ncreate: &a [a]\nforbid: *a\nstat: {files: 1}\ndepends_on: c\nmax_lines: 3\n",
]


def main(name, seconds="600"):
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        seeds = BLOCKS if name == "block" else [PLAN, LOG_TEXT, PLAN + "\n" + "Words.\n" * 300]
        for n, seed in enumerate([*seeds, "".join(PIECES[name])]):
            (corpus / str(n)).write_text(seed)
        words = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PIECES[name])
        Path(folder, "words").write_text("".join(f'"{word}"\n' for word in words))
        options = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4096", f"-dict={folder}/words"]
        atheris.Setup([sys.argv[0], *options, str(corpus)], READERS[name])
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
