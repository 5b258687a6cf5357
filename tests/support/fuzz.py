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


def main(name, seconds="600"):
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        for n, seed in enumerate([PLAN, LOG_TEXT, PLAN + "\n" + "Words.\n" * 300, "".join(PIECES[name])]):
            (corpus / str(n)).write_text(seed)
        words = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PIECES[name])
        Path(folder, "words").write_text("".join(f'"{word}"\n' for word in words))
        options = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4096", f"-dict={folder}/words"]
        atheris.Setup([sys.argv[0], *options, str(corpus)], READERS[name])
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
