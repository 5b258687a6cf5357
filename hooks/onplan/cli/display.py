"""The options that every command takes, before or after its name: `--color`, `--no-color` and `--no-pager`.

They are taken out before a command or a hook reads its arguments. So a bare `--color` cannot swallow the next word, and
`--co` still stands for `--config`. Every hook loads this file, so it imports nothing.
"""

_COLOUR_OF = {
    "--color": "always",
    "--color=always": "always",
    "--color=auto": "auto",
    "--color=never": "never",
    "--no-color": "never",
}
OPTIONS = (*_COLOUR_OF, "--no-pager")

# What the command line of this run asks for.
colour = "auto"
may_page = True


def take_options(argv: list[str]) -> list[str]:
    """Note what these options ask for, and return the other words. The last option wins, and `--` ends them."""
    global colour, may_page
    end = argv.index("--") if "--" in argv else len(argv)
    words = argv[:end]
    colours = [_COLOUR_OF[word] for word in words if word in _COLOUR_OF]
    colour = colours[-1] if colours else "auto"
    may_page = "--no-pager" not in words
    return [word for word in words if word not in OPTIONS] + argv[end:]
