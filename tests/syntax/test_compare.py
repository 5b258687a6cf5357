"""Which texts are the same code, in each language and with no grammar."""

import pytest

from onplan.base import limits
from onplan.syntax.code.compare import compare, occurrences, stands_in

SAME = {
    "a.py": [
        ("x = 'a'\n", 'x = "a"\n'),
        ("x = 'it\\'s'\n", 'x = "it\'s"\n'),
        ("x = ('a'\n  'b')\n", 'x = "ab"\n'),
        ("x = u'a', 0XFF, 1., 1E+3\n", 'x = "a", 0xFF, 1.0, 1e3\n'),
        ("f(a,b)\n", "f(\n    a,\n    b,\n)\n"),
        ("x = a and \\\n  b\n", "x = (\n    a\n    and b\n)\n"),
        ("for (a, b) in c: go(); stop()\n", "for a, b in c:\n    go()\n    stop()\n"),
        ("with a as b, c as d:\n  go()\n", "with (\n    a as b,\n    c as d,\n):\n    go()\n"),
        ("class A():\n  '''One.\n\n  Two.  '''\n", 'class A:\n    """One.\n\n    Two."""\n'),
        ("from a import (c, b)\nimport z\n", "import z\nfrom a import b, c\n"),
        ("x = 1 #note\n", "x = 1  # note\n"),
        ("def f(a,b):\n", "def f(\n    a,\n    b,\n):\n"),  # only the grammar reads a function with no body
        ("type A = B[ C ]\n", "type A = B[C]\n"),  # newer than Python 3.11
        ("sum((x for x in y))\n", "sum(x for x in y)\n"),
        ("match x:\n  case (1, 2): pass\n", "match x:\n    case 1, 2:\n        pass\n"),
    ],
    "a.js": [
        ("const a = {'b': .50}\n", "const a = { b: 0.5 };\n"),
        ("f(x => x, new Cart)\n", "f(\n  (x) => x,\n  new Cart(),\n);\n"),
        ("function f() { return a && (b && c) }\n", "function f() {\n  return (\n    a &&\n    b &&\n    c\n  );\n}\n"),
        ("import {b, a} from 'x'\nimport c from 'c'\n", 'import c from "c";\nimport { a, b } from "x";\n'),
        ("x = `a ${ b+1 }`\n", "x = `a ${b + 1}`;\n"),
    ],
    "a.ts": [
        ("type A = 'a' | 'b'\n", 'type A =\n  | "a"\n  | "b";\n'),
        ("interface A { b: 1, c(): void }\n", "interface A {\n  b: 1;\n  c(): void;\n}\n"),
        ("async function f() { await g() as B }\n", "async function f() {\n  (await g()) as B;\n}\n"),
    ],
    "a.tsx": [
        ("x = <p>Pay now <b>or</b> not</p>\n", 'x = (\n  <p>\n    Pay\n    now{" "}\n    <b>or</b> not\n  </p>\n);\n'),
        ("x = <A b='c' />\n", 'x = <A\n  b="c"\n/>;\n'),
    ],
    "a.go": [
        ('package a\nimport ("os"; "fmt")\n', 'package a\n\nimport (\n\t"fmt"\n\t"os"\n)\n'),
        ("package a\nfunc f() (int) { a:=1; return (a) }\n", "package a\n\nfunc f() int {\n\ta := 1\n\treturn a\n}\n"),
        ("package a\n//F adds.\nfunc F() {}\n", "package a\n\n// F adds.\nfunc F() {}\n"),
    ],
    "a.rs": [
        ("use b::{z, y};\nuse a::{x};\n", "use a::x;\nuse b::{y, z};\n"),
        ("mod b;\n#[cfg(test)]\nmod a;\n", "#[cfg(test)]\nmod a;\nmod b;\n"),
        (
            "fn f() { match x { A => g(), } }\n",
            "fn f() {\n    match x {\n        A => {\n            g()\n        }\n    }\n}\n",
        ),
        ("fn f() { if x { return } v![1,2]; }\n", "fn f() {\n    if x {\n        return;\n    }\n    v![1, 2,];\n}\n"),
    ],
    "A.java": [
        ("import b.B;\nimport a.A;\nenum E { X, Y }\n", "import a.A;\nimport b.B;\n\nenum E {\n  X,\n  Y,\n}\n"),
        ("class A { F f = (x) -> (x); }\n", "class A {\n  F f = x -> x;\n}\n"),
    ],
    "a.json": [('{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n')],
}

DIFFERENT = {
    "a.py": [
        ('roles = ("admin",)\n', 'roles = ("admin")\n'),
        ("x = a[1,]\n", "x = a[1]\n"),
        ("SEP = ' '\n", "SEP = ''\n"),
        ("x = ['a', 'b']\n", "x = ['a' 'b']\n"),
        ("x = (a + b) * c\n", "x = a + b * c\n"),
        ("x = f'{a}'\n", "x = '{a}'\n"),
        ("x = f'{a = }'\n", "x = f'{a=}'\n"),
        ("x = r'\\n'\n", "x = '\\n'\n"),
        ("x = b'a'\n", "x = 'a'\n"),
        ("assert a, 'b'\n", "assert (a, 'b')\n"),
        ("if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("x = '''\n  a\n'''\n", "x = '''\n    a\n'''\n"),
        ("a()  # noqa\nb()\n", "a()\nb()  # noqa\n"),
        ("x = [\n  1,  # odd\n  2,\n]\n", "x = [\n  1,\n  2,  # odd\n]\n"),
        ("import a\ngo()\nimport b\n", "import b\ngo()\nimport a\n"),
        ("x = 1, 2\n", "x = 1,\n2\n"),
        ("type A = B\nx = 1, 2\n", "type A = B\nx = 1,\n2\n"),
        ("a()\nb()\n", "a()\n    b()\n"),
        ("async def f():\n    (await a) ** b\n", "async def f():\n    await (a ** b)\n"),
    ],
    "a.js": [
        ("function f() { return a }\n", "function f() { return\na }\n"),
        ("function* f() { yield a }\n", "function* f() { yield\na }\n"),
        ("a;\n(b)\n", "a\n(b)\n"),
        ("x = [a,,]\n", "x = [a,]\n"),
        ("x = (a?.b).c\n", "x = a?.b.c\n"),
        ("x = `a b`\n", "x = `a\nb`\n"),
        ("x = /a, b/\n", "x = /a,b/\n"),
        ("if (a) b()\n", "if (a); b()\n"),
        ("f = () => ({a})\n", "f = () => {a}\n"),
        ("x = (a || b) && c\n", "x = a || b && c\n"),
    ],
    "a.ts": [("type A = (B | C)[]\n", "type A = B | C[]\n"), ("type A = `a ${B}`\n", "type A = `a${B}`\n")],
    "a.tsx": [("x = <p>a <b /></p>\n", "x = <p>a\n<b /></p>\n"), ("x = <p>a, b</p>\n", "x = <p>a,b</p>\n")],
    "a.go": [
        ("package a\nfunc f() { return a }\n", "package a\nfunc f() { return\na }\n"),
        ("//go:build linux\npackage a\n", "// go:build linux\npackage a\n"),
        ('package a\nvar x = "a"\n', "package a\nvar x = 'a'\n"),
    ],
    "a.rs": [
        ("fn f() -> u8 { g() }\n", "fn f() -> u8 { g(); }\n"),
        ("type A = (u8,);\n", "type A = (u8);\n"),
        ("fn f() { eq!(x, (1,)); }\n", "fn f() { eq!(x, (1)); }\n"),
        ("#[cfg(test)]\nuse a;\nuse b;\n", "#[cfg(test)]\nuse b;\nuse a;\n"),
    ],
    "A.java": [('class A { S s = "a b"; }\n', 'class A { S s = "ab"; }\n')],
    "a.json": [('{"a": 1, "b": 2}', '{"b": 2, "a": 1}'), ('["a b"]', '["a  b"]')],
    "a.cs": [("int a;\n", "inta;\n"), ("f(a);\n", "f(a)\n")],
    "a.yaml": [("a:\n  b: 1\n", "a:\nb: 1\n")],
    "a.sh": [("rm -rf ./build\n", "rm -rf . /build\n"), ("a=1\n", "a = 1\n")],
    "Makefile": [("a:\n\tb\n", "a:\n    b\n")],
    "a.tsv": [("a\t\tb\n", "a\tb\n")],
}

PROBABLY_THE_SAME = {
    "a.cs": [("using B;\nusing A;\nF(a,b);\n", "using A;\nusing B;\n\nF(\n    a,\n    b\n);\n")],
    "a.css": [("a{color:red}\n", "a {\n  color: red\n}\n")],
    "a.toml": [("a=[1,2]\n", "a = [\n  1,\n  2,\n]\n")],
    "a.yaml": [("a:\n  b: [1,2]\n", "a:\n\n  b: [1, 2]\n")],
    "a.md": [("|a|b|\n", "| a | b |\n")],
    "a.py": [("def f(:\n    a=1\n", "def f(:\n    a = 1\n")],
}


@pytest.mark.parametrize(
    ("path", "one", "other", "likeness"),
    [
        (path, *pair, likeness)
        for likeness, table in {"same": SAME, "different": DIFFERENT, "probably the same": PROBABLY_THE_SAME}.items()
        for path, pairs in table.items()
        for pair in pairs
    ],
)
def test_two_versions_of_a_file(path, one, other, likeness):
    assert (compare(one, other, path), compare(other, one, path)) == (likeness, likeness)


def test_a_function_that_has_been_seen_keeps_its_comments():
    function = "function f() {\n  go(); // why\n}\n"
    assert compare(f"a = 1\n{function}", f"\n\na=1\n{function}", "a.js") == "same"
    assert compare(f"a = 2\n{function}", f"a=2\n{function.replace(' // why', '')}", "a.js") == "different"


def indented(levels):
    return "".join(f"{' ' * level}if a:\n" for level in range(levels)) + f"{' ' * levels}b = 'c'\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "b = 'c'\ndef f(:\n"),
        ("a.py", "b = 'c'\n\0\n"),
        ("a.py", indented(700)),
        ("a.js", "b = " + "[\n" * 20_000 + "'c'" + "]\n" * 20_000),
        ("a.js", "b = 'c';" + "d(1);" * limits.PARSED_LINE_BYTES),
        ("a.js", "b = 'c';\n" + "d(1);\n" * (limits.PARSED_FILE_BYTES // 6)),
    ],
    ids=["broken", "a zero byte", "deep blocks", "deep brackets", "minified", "too large"],
)
def test_with_no_tree_the_comparison_is_stricter(path, text):
    assert compare(text, text.replace("'c'", '"c"'), path) == "different"
    assert compare(text, text.replace("b = ", "b="), path) == "probably the same"


CALLS = (
    'def pay(cart):\n    if cart:\n        charge(\n            cart,\n            "eur",\n        )\n    tax = (1,)\n'
)


@pytest.mark.parametrize(
    ("fragment", "count"),
    [
        ("charge(cart, 'eur')", 1),
        ("cart, 'eur'", 1),
        ("if cart:\n    charge(cart, 'eur')\n", 1),
        ("tax = 1,", 1),
        ("tax = (1)", 0),
        ("charge(cart, ' eur')", 0),
        ("charge((cart, 'eur'))", 0),
        ("if cart:\n    charge(cart, 'eur')\n    tax = (1,)\n", 0),
    ],
)
def test_a_fragment_is_there_if_it_can_stand_in_for_the_text(fragment, count):
    assert occurrences(fragment, CALLS, "a.py") == (count, count)


def test_a_fragment_is_counted_in_each_of_its_layouts():
    assert occurrences("f(1, 2)", "f(1, 2)\nf(1,2)\nf(\n  1,\n  2,\n)\ng = 'f(1,2)'\n", "a.js").sure == 3


@pytest.mark.parametrize(("path", "counts"), [("a.kt", (0, 1)), ("a.sh", (0, 0))])
def test_with_no_grammar_a_respaced_fragment_is_at_most_probable(path, counts):
    assert occurrences("f(1, 2)", "f(1,2)\n", path) == counts


@pytest.mark.parametrize(
    ("place", "block", "likeness"),
    [
        ("start", "import {a} from 'a'\n", "same"),
        ("end", "import {a} from 'a'\n", "different"),
        ("end", "go(a,'b')\n", "same"),
        ("within", "go(a,'b ')\n", "different"),
        ("whole", "go(a,'b')\n", "different"),
    ],
)
def test_a_block_at_a_place(place, block, likeness):
    assert stands_in(block, place, 'import { a } from "a";\n\ngo(a, "b");\n', "a.ts") == likeness


def test_a_block_may_be_shifted_whole_in_any_file():
    text = "if a; then\n  one\n    two\nfi\n"
    assert stands_in("one\n  two\n", "within", text, "a.sh") == "same"
    assert stands_in("one\ntwo\n", "within", text, "a.sh") == "different"
