"""Asks git what the `.gitattributes` files of a commit say about a path, whatever the checkout or the user's say."""

import os
from collections.abc import Mapping

from onplan.base.disk import temporary_folder, write_file
from onplan.base.encoding import from_git, to_git
from onplan.git.process import Git


def attributes_of(path: str, files: Mapping[int, bytes]) -> dict[str, str]:
    """Return the path's attributes. `files` has each `.gitattributes` above it, by the depth of its folder."""
    folders = path.split("/")[:-1]
    if {"..", ".git"} & {folder.lower() for folder in folders}:  # no checkout has such a path
        return {}
    with temporary_folder() as root:
        git = Git.sealed(root)
        git.run("init", "-q", "--template=")
        for depth, data in files.items():
            write_file(os.path.join(root, *folders[:depth], ".gitattributes"), data)
        fields = from_git(git.run("check-attr", "--all", "-z", "--stdin", stdin=to_git(f"./{path}\0"))).split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True))
