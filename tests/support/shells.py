"""Real shells, for pasting the commands that onplan prints."""

import shutil

import pytest

from systems import ON_WINDOWS

SHELLS = ["cmd", "powershell", "sh"] if ON_WINDOWS else ["sh", "bash", "zsh"]


def paste(repo, shell, *lines, cwd=""):
    """Run the lines as someone who types them would, and return the result. A shell that is not here skips the test."""
    program = shutil.which(shell) or pytest.skip(f"needs {shell} on PATH")
    if shell == "cmd":  # its own rules apply to the line, so that must not be quoted again
        return repo.run_line(f'"{program}" /d /s /c "{" && ".join(lines)}"', cwd=cwd)
    if shell in ("powershell", "pwsh"):
        script = repo.root.parent / "pasted.ps1"
        script.write_text("".join(f"{line}\nif (!$?) {{ exit 1 }}\n" for line in lines), "utf-8-sig")
        return repo.run(program, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", str(script), cwd=cwd)
    history = "set -o history -H\n" if shell == "bash" else ""  # as at a prompt, where `!` is special
    return repo.run(program, "-e", stdin=history + "".join(f"{line}\n" for line in lines), cwd=cwd)
