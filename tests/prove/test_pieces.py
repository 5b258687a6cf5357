"""How a change is cut into pieces, and what each language's files are with a piece undone."""

import pytest

from onplan.config import Config
from onplan.git.repository import Repository
from onplan.prove.assertions import Probes
from onplan.prove.pieces import ChangedSource
from onplan.prove.versions import Versions
from onplan.review.model import NetChange
from onplan.syntax.code.forms import is_well_formed


@pytest.fixture
def cut(empty):
    """Gives each piece of a file's change as its lines, and the lines that its first way of undoing brings in."""

    def pieces_of(path, old, new):
        base = empty.write({path: old, "other": ""}).land("Old")
        tip = empty.write({path: new}).land("New")
        with Repository(empty.root) as repository:
            sources = Versions(repository, NetChange(base, tip, [], 0, 0), Config().plans).sources
            return [line for diff in sources for line in described(ChangedSource(diff).pieces, path, new)]

    return pieces_of


def described(pieces, path, new, margin=""):
    for piece in pieces:
        texts = [way() for way in piece.ways]
        assert path.endswith(".rb") or all(is_well_formed(text, path, new) for text in texts), texts
        brought = [line.strip() for line in texts[0].split("\n") if line not in new.split("\n")]
        yield f"{margin}{piece.lines.start + 1}-{piece.lines.stop} {' / '.join(brought)}".rstrip()
        yield from described(piece.inner, path, new, margin + "  ")


def test_python(cut):
    new = '''\
def rate(kind, weight):
    """The rate."""
    if weight < 0: return None
    try:
        base = BASES[kind]
    except KeyError:
        base = 5
    if weight > 9:
        base += 2
    elif weight > 4:
        base += 1
    else:
        base -= 1
    return base
'''
    assert cut("a.py", None, new) == [
        "1-14 return",
        "  3-3 if ((weight < 0) and False): return None",
        "  4-14 return",
        "    6-7 raise",
        "    8-9 if ((weight > 9) and False):",
        "    10-11 elif ((weight > 4) and False):",
        "    13-13 elif ((weight > 4) or True):",
    ]


def test_typescript(cut):
    new = """\
export const half = (n: number) => n / 2;
export function name(kind: number): string {
  switch (kind) {
    case 1:
      log.push(kind);
      break;
  }
  try {
    return names[kind];
  } catch {
    return "none";
  }
}
interface Named { name: string }
"""
    assert cut("a.ts", None, new) == [
        "1-1 export const half = (n: number) => undefined as never;",
        "2-13 if (true as boolean) return undefined as never;",
        "  4-6",
        '  10-11 throw new Error("onplan");',
    ]


def test_rust_leaves_its_tests_alone(cut):
    new = """\
fn load(n: Option<u8>) -> io::Result<u8> {
    if let Some(n) = n {
        note(n);
    }
    match n {
        Some(n) if n > 3 => Ok(n),
        None => return None,
        _ => unreachable!(),
    }
}
#[cfg(test)]
mod tests {
    fn helper() -> u8 { 4 + 4 }
}
"""
    assert cut("src/a.rs", None, new) == [
        "1-10 if true { return Ok(Default::default()); }",
        "  2-3 if true { unimplemented!() }",
        "  6-6 Some(n) if n > 3 => unimplemented!(),",
    ]


def test_a_test_that_is_to_panic_is_not_probed(empty):
    test = "#[test]\n{}fn {}() {{\n    for n in all() {{\n        assert!(n > 0);\n    }}\n}}\n"
    base = empty.write({"other": ""}).land("Old")
    tip = empty.write({"tests/a.rs": test.format("#[should_panic]\n", "a") + test.format("", "b")}).land("New")
    with Repository(empty.root) as repository:
        probes = Probes(Versions(repository, NetChange(base, tip, [], 0, 0), Config().plans))
        assert list(probes.lines.values()) == [10]


def test_go(cut):
    new = "package a\n\nfunc Open(n int) (*File, error) {\n\tif n < 0 {\n\t\treturn nil, bad\n\t}\n\treturn at(n)\n}\n"
    assert cut("a.go", None, new) == [
        "3-8 if true { return *new(*File), *new(error) }",
        "  4-5 if ((n < 0) && false) {",
        "  7-7 if true { return *new(*File), *new(error) }",
    ]


def test_java(cut):
    new = "class A {\n  int size(int n) {\n    if (n < 0) n = 0;\n    return n * 2;\n  }\n}\n"
    assert cut("A.java", None, new) == ["2-5 if (true) return 0;", "  3-3 if (((n < 0)) && false) n = 0;"]


OLD = "import os\n\n\ndef f(a):\n    check(a)\n    b = a + 1\n    use(b)\n    return b\n"


@pytest.mark.parametrize(
    "new",
    [
        OLD.replace("import os", "import os\nimport re"),
        OLD.replace("    use(b)", "    # why\n    use(\n        b,\n    )"),
        OLD.replace("f(a):", 'f(a: int) -> int:\n    """It adds."""'),
        OLD.replace("    use(b)", "    logger.debug('b is %s', b)\n    use(b)"),
        OLD + "\n\ndef later():\n    raise NotImplementedError\n",
        "import os\n",
    ],
    ids=["import", "layout", "types", "tracing", "stub", "a whole function removed"],
)
def test_what_changes_no_behaviour_is_no_piece(cut, new):
    assert cut("a.py", OLD, new) == []


def test_removed_code_is_put_back(cut):
    assert cut("a.py", OLD, OLD.replace("    check(a)\n", "")) == ["4-4 check(a)"]


def test_the_hunks_of_one_function_are_first_undone_together(cut):
    new = OLD.replace("a + 1", "a + 2").replace("return b", "return -b")
    assert cut("a.py", OLD, new) == ["6-8 b = a + 1 / return b", "  6-6 b = a + 1", "  8-8 return b"]


def test_a_new_function_stays_while_the_rest_of_its_hunk_is_undone(cut):
    new = OLD.replace("return b\n", "return g(b)\n\n\ndef g(b):\n    return b * 2\n")
    assert cut("a.py", OLD, new) == ["8-8 return b", "11-12 return"]


def test_a_statement_that_moves_into_a_block_is_a_piece(cut):
    old = "def f(a):\n    for b in a:\n        use(b)\n    close(a)\n"
    assert cut("a.py", old, old.replace("    close", "        close")) == ["4-4 close(a)"]


def test_a_language_with_no_grammar_has_only_hunks(cut):
    old = "# the rate\ndef rate\n  1\nend\n"
    assert cut("a.rb", old, old.replace("the rate", "a rate").replace("1", "2")) == ["3-3 1"]


@pytest.mark.parametrize("path", ["README.md", "data.json", "tests/helpers.py", "dist/a.js"])
def test_documents_data_tests_and_generated_files_have_none(cut, path):
    assert cut(path, "a = 1\n", "a = 2\n") == []
