"""Finding the programs that onplan starts. None is ever taken from the current folder, which is someone's checkout.

Windows looks there first for a bare name, and so does `shutil.which`. Every system does if PATH has `.` or an empty
entry. So a program is always started by its full path, from here.
"""

import os
from collections.abc import Iterable
from itertools import product

from onplan.base import ON_WINDOWS

_STARTABLE = (".com", ".exe", ".bat", ".cmd")  # the rest of PATHEXT needs a shell


def path_folders() -> list[str]:
    """Return the entries of PATH that mean the same folder wherever a program runs."""
    return list(filter(os.path.isabs, path_entries()))


def path_entries() -> list[str]:
    """Return all the entries of PATH. On Windows, one may be in quotes."""
    return [entry.strip('"') if ON_WINDOWS else entry for entry in os.get_exec_path()]


def find_program(name: str, folders: Iterable[str] | None = None) -> str | None:
    """Return the full path of the program in the first folder that has it, or None. The default folders are PATH's."""
    lacks_extension = ON_WINDOWS and not name.lower().endswith(_STARTABLE)
    names = [name + extension for extension in _STARTABLE] if lacks_extension else [name]
    places = path_folders() if folders is None else folders
    for folder, file_name in product(places, names):
        file = os.path.join(folder, file_name)
        if os.path.isfile(file) and os.access(file, os.X_OK):
            return file
    return None


def search_variables() -> dict[str, str]:
    """Return the variables that keep a child, too, from finding programs in the current folder."""
    switch = {"NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"} if ON_WINDOWS else {}
    return {"PATH": os.pathsep.join(path_folders()), **switch}
