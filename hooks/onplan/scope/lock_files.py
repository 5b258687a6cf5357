"""Lock files, which tools rewrite, and the manifests they follow."""

from onplan.base.paths import name_of

_NODE = ("package.json",)
_PYTHON = ("pyproject.toml",)
MANIFESTS = {
    "Cargo.lock": ("Cargo.toml",),
    "package-lock.json": _NODE,
    "npm-shrinkwrap.json": _NODE,
    "yarn.lock": _NODE,
    "pnpm-lock.yaml": _NODE,
    "bun.lock": _NODE,
    "bun.lockb": _NODE,
    "deno.lock": ("deno.json", "deno.jsonc", *_NODE),
    "poetry.lock": _PYTHON,
    "uv.lock": _PYTHON,
    "pdm.lock": _PYTHON,
    "pylock.toml": _PYTHON,
    "pixi.lock": ("pixi.toml", *_PYTHON),
    "Pipfile.lock": ("Pipfile",),
    "go.sum": ("go.mod",),
    "go.work.sum": ("go.work", "go.mod"),
    "Gemfile.lock": ("Gemfile", ".gemspec"),
    "composer.lock": ("composer.json",),
    "mix.lock": ("mix.exs",),
    "pubspec.lock": ("pubspec.yaml",),
    "flake.lock": ("flake.nix",),
    "Podfile.lock": ("Podfile",),
    "Package.resolved": ("Package.swift",),
    "packages.lock.json": (".csproj", ".fsproj"),
    "gradle.lockfile": ("build.gradle", "build.gradle.kts"),
}


def is_manifest_of(lock_name: str, path: str) -> bool:
    """Return True if the lock file follows that manifest, which is known by its name or else by its extension."""
    name = name_of(path)
    return any(
        name == known or (known.startswith(".") and name.endswith(known)) for known in MANIFESTS.get(lock_name, ())
    )


def is_lock_file(path: str) -> bool:
    return name_of(path) in MANIFESTS
