"""What a file is by its name: a test, an index, a lock file or its manifest, generated, data, or bookkeeping."""

from onplan.base.paths import is_in_folder, name_of, words_of
from onplan.base.text import regex

_TOOL_ENDINGS = (
    *(".ipynb", ".snap", ".ambr", ".svg", ".eps", ".excalidraw", ".drawio", ".min.js", ".min.css", ".map"),
    *(".pbxproj", ".pb.go", "_pb2.py", ".g.dart", ".freezed.dart", ".Designer.cs", "ModelSnapshot.cs", ".tscn"),
    *(".tres", ".po", ".pot", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".txt", ".log", ".golden"),
    *(".patch", ".diff", ".lock"),
)
_TOOL_FOLDERS = (
    *("dist", "generated", "__generated__", "gen", "vendor", "third_party", "__snapshots__", "snapshots"),
    *("fixtures", "testdata"),
)
_TEST_FOLDERS = ("test", "tests", "__tests__", "spec", "e2e", "androidtest")
_TEST_NAME = regex(r"(?:tests?|test[_-].+|.+[._-](?:test|tests|spec|cy)|.+[a-z0-9](?:Test|Tests|IT)|Test[A-Z].*)\.\w+")
_TEST_MARKS = regex(r"^(?:tests?[_-]|Test(?=[A-Z]))|(?:[_-](?:tests?|spec)|(?<=[a-z0-9])(?:Tests?|Spec|IT))$")
_TEST_DOUBLES = frozenset(["mock", "mocks", "fake", "fakes", "conftest", "testutil", "testutils"])
_IN_EVERY_FOLDER = ("index", "mod", "init", "page", "route")
_INDEX_NAMES = (
    *("index.js", "index.jsx", "index.mjs", "index.cjs", "index.ts", "index.tsx", "index.d.ts", "__init__.py"),
    *("mod.rs", "lib.rs", "CMakeLists.txt", "meson.build", "BUILD.bazel"),
)
_PROJECT_ENDINGS = (".csproj", ".fsproj", ".vcxproj", ".sln", ".slnx", ".pbxproj", ".asmdef")
_GENERATED_ENDINGS = (
    *(".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.dart"),
    *(".freezed.dart", ".Designer.cs", "ModelSnapshot.cs", ".gen.ts", ".gen.go", "_gen.go", ".generated.ts"),
    *(".meta", ".uid", ".dll", ".so", ".dylib", ".wasm", ".bin"),
)
_TRANSLATION_ENDINGS = (
    *(".po", ".pot", ".mo", ".arb", ".xlf", ".xliff", ".resx", ".resw", ".xcstrings", ".strings"),
    "/strings.xml",
)
_TRANSLATION_FOLDERS = ("locale", "locales", "i18n", "l10n", "lang", "langs", "translations", "_locales")
_DATA_ENDINGS = (".json", ".yaml", ".yml", ".toml", ".properties", ".xml", ".ftl", ".ini", ".csv", ".lang")
_CHANGELOG = regex(
    r"(?i)(?:change[-_]?log|changes|history|news|release[-_]?notes|releases)(?:[-_][\w-]*)?(?:\.(?:md|txt|rst|adoc))?"
)
_PROGRESS_NOTES = regex(
    r"(?i)(?:todo|done|completed|progress|status|state|roadmap|backlog|journal|notes|memory|version|authors)(?:\.(?:md|txt|rst))?"
)
_NODE = ("package.json",)
_PYTHON = ("pyproject.toml",)
CENTRAL_VERSIONS = "Directory.Packages.props"  # NuGet's, for all the projects below it
MANIFESTS = {
    "Cargo.lock": ("Cargo.toml",),
    "package-lock.json": _NODE,
    "npm-shrinkwrap.json": _NODE,
    "yarn.lock": _NODE,
    "pnpm-lock.yaml": (*_NODE, "pnpm-workspace.yaml"),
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
    "packages.lock.json": (".csproj", ".fsproj", CENTRAL_VERSIONS),
    "gradle.lockfile": ("build.gradle", "build.gradle.kts"),
}


def tool_pattern(path: str) -> str | None:
    """Return a pattern that covers the file and its like, if it is generated or is data."""
    folders = path.split("/")[:-1]
    if is_in_folder(path, *_TOOL_FOLDERS):
        end = next(n for n, folder in enumerate(folders) if folder.lower() in _TOOL_FOLDERS)
        return "/".join(folders[: end + 1]) + "/"
    return next((f"**/*{ending}" for ending in _TOOL_ENDINGS if path.endswith(ending)), None)


def is_test(path: str) -> bool:
    """Return True for a file that its name or its folder marks as a test, in the usual frameworks."""
    return is_named_as_test(path) or is_in_folder(path, *_TEST_FOLDERS)


def is_named_as_test(path: str) -> bool:
    return bool(_TEST_NAME.fullmatch(name_of(path)))


def is_test_code(path: str) -> bool:
    """Return True for a test, and for mocks or test helpers that stand among the source, such as `store/mock.go`."""
    return is_test(path) or not _TEST_DOUBLES.isdisjoint(words_of(path))


def stem_of(path: str) -> str:
    """Return what a file and its test have in common: `cart` for `Cart.java`, `test_cart.py` and `cart/index.ts`."""
    *folders, name = path.split("/")
    stem = as_stem(_TEST_MARKS.sub("", name.lstrip(".").partition(".")[0]))
    if stem not in _IN_EVERY_FOLDER:
        return stem
    telling = [folder for folder in folders if folder.lower() not in (*_TEST_FOLDERS, "src")]
    return as_stem(telling[-1]) if telling else stem


def as_stem(word: str) -> str:
    """Return one spelling for `CartTotal`, `cart_total` and `cart-total`."""
    return word.lower().replace("-", "").replace("_", "")


def is_index(path: str) -> bool:
    """Return True for a file that names a folder's modules or a project's files, so that each new one adds a line."""
    return name_of(path) in _INDEX_NAMES or path.endswith(_PROJECT_ENDINGS)


def made_by_a_tool(path: str) -> str | None:
    """Return words such as "a snapshot" for a file that only follows the code, or None for any other."""
    if is_lock_file(path):
        return "a lock file"
    if path.endswith((".snap", ".ambr", ".golden")) or is_in_folder(path, "__snapshots__", "__image_snapshots__"):
        return "a snapshot"
    if path.endswith(_GENERATED_ENDINGS) or is_in_folder(path, "generated", "__generated__", "dist"):
        return "a generated file"
    if path.endswith(_TRANSLATION_ENDINGS):
        return "a translation"
    # Such a folder also holds the code that loads the translations.
    is_data = path.endswith(_DATA_ENDINGS)
    return "a translation" if is_data and is_in_folder(path, *_TRANSLATION_FOLDERS) else None


def is_changelog(path: str) -> bool:
    return bool(_CHANGELOG.fullmatch(name_of(path)))


def is_upkeep(path: str) -> bool:
    """Return True for a file that records work or that a tool rewrites, which no plan should have to list."""
    is_rewritten = is_lock_file(path) or path.endswith((".snap", ".ambr")) or name_of(path) == ".gitignore"
    return is_rewritten or is_changelog(path) or bool(_PROGRESS_NOTES.fullmatch(name_of(path)))


def is_manifest_of(lock_name: str, path: str) -> bool:
    """Return True if the lock file follows that manifest, which is known by its name or else by its extension."""
    name = name_of(path)
    manifests = MANIFESTS.get(lock_name, ())
    return name in manifests or any(known.startswith(".") and name.endswith(known) for known in manifests)


def is_lock_file(path: str) -> bool:
    return lock_name_of(path) in MANIFESTS


def lock_name_of(path: str) -> str:
    """Return the file's name as `MANIFESTS` would have it. Python allows one more word, as in `pylock.dev.toml`."""
    name = name_of(path)
    return "pylock.toml" if name.startswith("pylock.") and name.endswith(".toml") and name.count(".") == 2 else name
