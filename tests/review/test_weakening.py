"""The ways to weaken, skip or hide a test, and the changes that only look like them."""

import pytest

from reviews import only_task, plan_with, repo_with

PYTHON = """\
import pytest

RATES = [(1, 2), (3, 6)]


@pytest.mark.parametrize("count", [0, 5])
def test_total(count):
    cart = Cart(count, "eur")
    with pytest.raises(ValueError):
        cart.add(-1)
    assert cart.total() == 10
    verify(cart)


def test_rates():
    for rate, tax in RATES:
        assert tax_of(rate) == tax
"""
SCRIPT = """\
describe("cart", () => {
  scenario("adds", async (t) => {
    const cart = make(2);
    check(cart.total()).toBe(10);
  });
  it.each([[1, 2], [3, 6]])("taxes %d", (rate, tax) => {
    expect(taxOf(rate)).toBe(tax);
  });
  test.each`
    rate | tax
    ${1} | ${2}
    ${3} | ${6}
  `("rounds", ({ rate, tax }) => expect(round(rate)).toBe(tax));
  ["eur", "usd"].forEach((unit) => {
    it(`shows ${unit}`, () => expect(show(unit)).toBeTruthy());
  });
  for (const size of [7, 8]) {
    it("fits", () => expect(fits(size)).toBe(true));
  }
});
"""
GO = """\
package cart

func TestTotal(tt *testing.T) {
	cases := []row{
		{"one", 2},
		{"two", 4},
	}
	for _, c := range cases {
		if total(c.name) != c.want {
			tt.Errorf("wrong")
		}
	}
}
"""
RUST = """\
pub fn total() -> u8 { 10 }

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "empty")]
    fn refuses() {
        assert_eq!(total(), 10);
    }
}
"""
JAVA = """\
class CartTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void adds(int count) {
    assertEquals(10, total(count));
  }
}
"""
KOTLIN = "@Test\nfun adds() {\n    assertEquals(10, total())\n}\n\n@Test\nfun rounds() {\n    assertTrue(round())\n}\n"
FILES = {
    "py": ("tests/test_cart.py", PYTHON),
    "ts": ("src/cart.test.ts", SCRIPT),
    "go": ("cart_test.go", GO),
    "rs": ("src/lib.rs", RUST),
    "java": ("src/CartTest.java", JAVA),
    "kt": ("src/CartTest.kt", KOTLIN),
}
CODE = {"src/cart.py": "def total():\n    return 10\n"}


def notes_after(tmp_path, old, new):
    repo = repo_with(tmp_path, plan_with("- Modify: `**`"), old)
    repo.write(new).land()
    return only_task(repo)["notes"]


def kinds_after(tmp_path, language, before, after, with_code=False):
    path, text = FILES[language]
    assert before in text
    code = {"src/cart.py": "def total():\n    return 12\n"} if with_code else {}
    return [
        note["kind"] for note in notes_after(tmp_path, CODE | {path: text}, code | {path: text.replace(before, after)})
    ]


@pytest.mark.parametrize("with_code", [False, True], ids=["alone", "with the code"])
@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", "== 10", "== 12"),
        ("py", "== 10", ">= 10"),
        ("py", "== 10", "== cart.total()"),
        ("py", "    verify(cart)\n", ""),
        ("py", "    verify(cart)", "    # verify(cart)"),
        ("py", "    verify(cart)", "    if False:\n        verify(cart)"),
        ("py", "    verify(cart)", "    try:\n        verify(cart)\n    except Exception:\n        pass"),
        ("py", "    verify(cart)", "    return\n    verify(cart)"),
        ("py", "raises(ValueError)", "raises((ValueError, Exception)) or nothing()"),
        ("py", '"eur"', '"usd"'),
        ("py", "[0, 5]", "[5]"),
        ("py", ", (3, 6)", ""),
        ("py", "        assert tax_of", "        if rate > 1:\n            continue\n        assert tax_of"),
        ("ts", "toBe(10)", "toBeDefined()"),
        ("ts", "    check(", "    if (process.env.CI) return;\n    check("),
        ("ts", "[[1, 2], [3, 6]]", "[[1, 2]]"),
        ("ts", "    ${3} | ${6}\n", ""),
        ("ts", '["eur", "usd"]', '["eur"]'),
        ("ts", "[7, 8]", "[7]"),
        ("go", '\t\t{"two", 4},\n', ""),
        ("go", "tt.Errorf", "tt.Logf"),
        ("rs", '(expected = "empty")', ""),
        ("rs", "assert_eq!(total(), 10)", "assert!(total() > 0)"),
        ("java", "{1, 2}", "{1}"),
        ("kt", "assertEquals(10", "assertEquals(12"),
    ],
)
def test_a_test_that_proves_less(tmp_path, language, before, after, with_code):
    assert kinds_after(tmp_path, language, before, after, with_code) == ["assertion-changed"]


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", "== tax\n", "== tax\n\n\ndef test_total():\n    pass\n"),
        ("py", "def test_rates", "@pytest.fixture\ndef test_rates"),
        ("rs", "    #[test]\n", ""),
        ("java", "  @ParameterizedTest\n", ""),
        ("kt", "\n@Test\nfun rounds() {\n    assertTrue(round())\n}\n", ""),
    ],
)
def test_a_test_that_no_longer_runs(tmp_path, language, before, after):
    assert kinds_after(tmp_path, language, before, after) == ["test-removed"]


@pytest.mark.parametrize(
    ("language", "before", "added"),
    [
        ("py", "RATES = ", "pytestmark = pytest.mark.skip\n"),
        ("py", "def test_rates", "@pytest.mark.skipif(not DATABASE)\n"),
        ("go", "\tcases :=", "\tif testing.Short() {\n\t\ttt.Skip()\n\t}\n"),
        ("py", "RATES = ", "__test__ = False\n"),
        ("py", "    verify", '    pytest.xfail("later")\n'),
        ("py", "    verify", "    raise SkipTest\n"),
        ("ts", "    check(", "    t.skip();\n"),
        ("ts", "  it.each", '  xit("later", () => {});\n'),
        ("ts", "  it.each", '  test("later", { skip: true }, () => {});\n'),
        ("go", "\tcases :=", "\ttt.SkipNow()\n"),
        ("rs", "    fn refuses", "    #[cfg_attr(unix, ignore)]\n"),
        ("java", "    assertEquals", "    assumeTrue(false);\n"),
        ("java", "  void adds", "  @org.junit.Ignore\n"),
        ("kt", "fun rounds", "@Disabled\n"),
    ],
)
def test_a_skip(tmp_path, language, before, added):
    assert kinds_after(tmp_path, language, before, added + before) == ["test-skipped"]


@pytest.mark.parametrize(
    ("language", "before", "added"),
    [
        ("py", "    verify", "    # pytest.skip() is not needed, nor is assert x\n"),
        ("py", "    verify", '    log("pytest.skip(TODO)")\n'),
        ("py", "    verify", "    assert cart.is_open\n"),
        ("py", "    verify", "    def double(x):\n        return 2 * x\n"),
        ("py", "(3, 6)", "(2, 4), "),
        ("ts", "    check(", "    const page = query.skip(2).only;\n"),
        ("ts", "    check(", "    find({ skip: 2 });\n"),
        ("go", "\tcases :=", "\tn := reader.Skip(2)\n"),
        ("rs", "        assert_eq", "        let ignore = 1;\n"),
        ("java", "    assertEquals", "    boolean enabled = false;\n"),
    ],
)
def test_what_takes_nothing_from_a_test_gets_no_note(tmp_path, language, before, added):
    assert kinds_after(tmp_path, language, before, added + before) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [("cart.total()", "cart.sum()"), ('Cart(count, "eur")', 'Cart(count, "eur", Clock())')],
    ids=["a new name", "a new argument"],
)
@pytest.mark.parametrize(("with_code", "kinds"), [(True, []), (False, ["assertion-changed"])])
def test_a_step_may_keep_up_with_changed_code(tmp_path, before, after, with_code, kinds):
    assert kinds_after(tmp_path, "py", before, after, with_code) == kinds


@pytest.mark.parametrize(("unit", "kinds"), [("euro", []), ("usd", ["assertion-changed"])])
def test_set_up_may_take_a_word_that_the_code_gains(tmp_path, unit, kinds):
    path, text = FILES["py"]
    new = {"src/cart.py": 'UNIT = "euro"\n', path: text.replace('"eur"', f'"{unit}"')}
    assert [note["kind"] for note in notes_after(tmp_path, CODE | {path: text}, new)] == kinds


@pytest.mark.parametrize(
    ("language", "added", "is_noted"),
    [
        ("py", "@pytest.mark.skipif(not DATABASE)\ndef test_new():\n    go()\n", False),
        ("py", "@pytest.mark.skipif(True)\ndef test_new():\n    go()\n", True),
        ("py", "def test_new():\n    if not DATABASE:\n        pytest.skip()\n    go()\n", False),
        ("py", "def test_new():\n    if True:\n        pytest.skip()\n    go()\n", True),
        ("py", "def test_new():\n    a = go()\n    b = a.stop()\n    if not b:\n        pytest.skip()\n", True),
        ("ts", 'it.skipIf(isWindows)("new", () => {});\n', False),
        ("go", "func TestNew(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n", False),
        ("rs", "#[ignore]\n#[test]\nfn new() {}\n", True),
    ],
)
def test_a_new_test_may_say_what_it_needs(tmp_path, language, added, is_noted):
    path, text = FILES[language]
    found = notes_after(tmp_path, {path: text}, {path: text + added})
    assert [note["message"].partition(":")[0] for note in found] == ["a new test may not run"] * is_noted


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.rs",
            '#[test]\nfn a() {\n    match go() {\n        _ => panic!("no"),\n    }\n}\n',
            '#[test]\nfn a() {\n    match go() {\n        _ => {\n            panic!("no")\n        }\n    }\n}\n',
        ),
        ("a.test.ts", 'it.skipIf(slow)("a", () => go());\n', 'it.skipIf(slow)(\n  "a",\n  () => go(),\n);\n'),
    ],
)
def test_a_formatter_earns_no_note(tmp_path, path, old, new):
    assert notes_after(tmp_path, {path: old}, {path: new}) == []


@pytest.mark.parametrize("mark", ["@pytest.mark.skip", "@pytest.mark.skipif(\n    True\n)"])
def test_a_skip_that_loses_its_condition_is_noted(tmp_path, mark):
    test = "\ndef test_a():\n    assert go()\n"
    found = notes_after(tmp_path, {"test_a.py": "@pytest.mark.skipif(SLOW)" + test}, {"test_a.py": mark + test})
    assert [note["kind"] for note in found] == ["test-skipped"]


def test_a_file_is_not_said_to_lose_all_its_tests_if_one_has_moved(tmp_path):
    a, b, c = (f"def test_{name}():\n    assert {name}()\n" for name in ("one", "two", "three"))
    found = notes_after(tmp_path, {"test_a.py": a + b + c, "test_b.py": "\n"}, {"test_a.py": "\n", "test_b.py": c})
    assert [note["message"] for note in found] == ["the test test_one is removed", "the test test_two is removed"]


def test_one_edit_of_many_tests_is_noted_twice(tmp_path):
    tests = "".join(f"def test_{n}():\n    assert total({n}) == 'eur'\n\n\n" for n in range(5))
    found = notes_after(tmp_path, {"test_a.py": tests}, {"test_a.py": tests.replace("eur", "usd")})
    assert [note["message"] for note in found] == [
        "1 statement of test_0 changed or removed; likewise in 3 more tests",
        "1 statement of test_1 changed or removed",
    ]


@pytest.mark.parametrize(
    ("path", "code", "is_stub"),
    [
        ("a.py", "x = 1  # XXX: tax\n", True),
        ("a.py", 'def f():\n    """Adds."""\n    raise NotImplementedError\n', True),
        ("a.py", "def f(x):\n    if x:\n        raise NotImplementedError\n    go()\n", False),
        ("a.py", "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n", False),
        ("a.py", "class A(Protocol):\n    def f(self):\n        raise NotImplementedError\n", False),
        ("a.py", 'label = "# TODO"\n', False),
        ("a.py", "# Reads TODO.md\n", False),
        ("a.ts", "/**\n * Adds. TBD\n */\n", True),
        ("a.ts", 'function f() {\n  throw new Error("Not implemented");\n}\n', True),
        ("a.ts", 'const messages = { 501: "Not implemented" };\n', False),
        ("a.go", 'package a\n\nfunc f() error {\n\treturn errors.New("not implemented")\n}\n', True),
        ("a.rs", "fn f() {\n    go();\n    todo!()\n}\n", True),
        ("A.java", "class A {\n  void f() {\n    throw new UnsupportedOperationException();\n  }\n}\n", True),
    ],
)
def test_a_stub_is_a_marker_in_a_comment_or_a_function_that_gives_up(tmp_path, path, code, is_stub):
    assert [note["kind"] for note in notes_after(tmp_path, {}, {path: code})] == ["stub"] * is_stub


@pytest.mark.parametrize(("field", "kinds"), [("amount()", []), ("1", ["assertion-changed"])])
def test_the_field_of_a_tuple_is_no_expected_value(tmp_path, field, kinds):
    test = "#[test]\nfn adds() {\n    assert_eq!(total().0, 10);\n}\n"
    new = {"src/cart.py": "total = 12\n", "tests/a.rs": test.replace(".0", f".{field}")}
    assert [note["kind"] for note in notes_after(tmp_path, CODE | {"tests/a.rs": test}, new)] == kinds
