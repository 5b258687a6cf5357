"""The manual's recipes for `prove`, with the real runners. In each project one old test is made to fit, one new test
needs no change, one is skipped, and one branch is taken by no test."""

import os
import shutil
from pathlib import Path

from onplan.prove import runners
from proofs import notes_of, project


def work_on(before, code_path, code, test_path, tests):
    """The change: `count` gives one more, with its test to fit, and the code and the tests are added."""
    files = {path: text.replace("n + 1", "n + 2").replace("OLD", "3") for path, text in before.items()}
    files[code_path] += code
    files[test_path] += tests
    return {path: text.replace("OLD", "2") for path, text in before.items()}, files


def check(tmp_path, runner, files, names, branch, **settings):
    before, work = files
    repo = project(tmp_path, work, before, runner.run, **settings)
    skipped, old, idle = names
    assert notes_of(repo) == [
        f"test-lost {skipped}",
        f"old-test-broken {old}",
        f"unpinned {branch}",
        f"passes-without-change {idle}",
    ]
    assert repo.git("status", "--short", "--ignored") == ""
    repo.write({path: text.replace("have - 4", "have + 4") for path, text in work.items()}).land("Break it")
    assert [note.partition(" ")[0] for note in notes_of(repo, code=1)] == ["test-failing"]


def test_pytest(tmp_path):
    before = {
        "stock.py": "def count(n):\n    return n + 1\n",
        "test_stock.py": "import pytest\nimport stock\n\n\ndef test_old():\n    assert stock.count(1) == OLD\n",
    }
    code = "\n\ndef take(have):\n    if have < 4:\n        return -1\n    return have - 4\n"
    tests = "\n\ndef test_takes():\n    assert stock.take(9) == 5\n\n\ndef test_idle():\n    assert stock.count(5)\n"
    tests += "\n\n@pytest.mark.skip\ndef test_later():\n    pass\n"
    files = work_on(before, "stock.py", code, "test_stock.py", tests)
    check(tmp_path, runners.PYTEST, files, ["test_later", "test_old", "test_idle"], "stock.py:6-7")


def javascript(ending, runner):
    imports = f"import {{ test }} from '{runner}';\nimport assert from 'node:assert';\n"
    imports += f"import * as stock from './stock.{ending}';\n"
    before = {
        f"stock.{ending}": "export function count(n) {\n  return n + 1;\n}\n",
        f"stock.test.{ending}": imports + "test('old', () => assert.equal(stock.count(1), OLD));\n",
        ".gitignore": "node_modules\n",
    }
    code = "export function take(have) {\n  if (have < 4) {\n    return -1;\n  }\n  return have - 4;\n}\n"
    tests = "test('takes', () => assert.equal(stock.take(9), 5));\ntest('idle', () => assert.ok(stock.count(5)));\n"
    return work_on(before, f"stock.{ending}", code, f"stock.test.{ending}", tests + "test.skip('later', () => {});\n")


def test_nodes_runner(need, tmp_path):
    need("vitest")  # which shows that node is there
    check(tmp_path, runners.NODE, javascript("mjs", "node:test"), ["later", "old", "idle"], "stock.mjs:5-6")


def test_vitest(need, tmp_path):
    need("vitest")
    # There is no network here, so the set-up links the packages one by one, and vitest keeps its cache in the clone.
    modules = Path(shutil.which("vitest")).parents[1]
    setup = f"mkdir node_modules && ln -s {modules}/.bin {modules}/vitest node_modules"
    check(tmp_path, runners.VITEST, javascript("ts", "vitest"), ["later", "old", "idle"], "stock.ts:5-6", setup=setup)


def test_nextest_with_tests_inside_the_source(need, tmp_path, monkeypatch):
    need("cargo-nextest")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    before = {
        "Cargo.toml": '[package]\nname = "stock"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": "pub fn count(n: i32) -> i32 {\n    n + 1\n}\n"
        "#[test]\nfn old() {\n    assert_eq!(count(1), OLD);\n}\n",
    }
    # The new function is reached through `count`, so that the new tests build on the old code too.
    code = "fn take(have: i32) -> i32 {\n    if have < 4 {\n        return -1;\n    }\n    have - 4\n}\n"
    tests = (
        "#[test]\nfn takes() {\n    assert_eq!(count(9), 5);\n}\n#[test]\nfn idle() {\n    assert!(count(5) > 0);\n}\n"
    )
    before, work = work_on(before, "src/lib.rs", code, "src/lib.rs", tests + "#[test]\n#[ignore]\nfn later() {}\n")
    work["src/lib.rs"] = work["src/lib.rs"].replace("n + 2", "if n > 8 { take(n) } else { n + 2 }")
    check(tmp_path, runners.NEXTEST, (before, work), ["later", "old", "idle"], "src/lib.rs:9-10")
    assert not os.path.exists(tmp_path / "shared")


def test_go(need, tmp_path):
    need("go")
    need("gotestsum")

    def test(name, fails_if):
        return f"\nfunc Test{name}(t *testing.T) {{\n\tif {fails_if} {{\n\t\tt.Fail()\n\t}}\n}}\n"

    before = {
        "go.mod": "module stock\n",
        "stock.go": "package stock\n\nfunc Count(n int) int {\n\treturn n + 1\n}\n",
        "stock_test.go": 'package stock\n\nimport "testing"\n' + test("Old", "Count(1) != OLD"),
    }
    code = "\nfunc take(have int) int {\n\tif have < 4 {\n\t\treturn -1\n\t}\n\treturn have - 4\n}\n"
    tests = (
        test("Takes", "Count(9) != 5") + test("Idle", "Count(5) == 0") + "\nfunc TestLater(t *testing.T) { t.Skip() }\n"
    )
    before, work = work_on(before, "stock.go", code, "stock_test.go", tests)
    work["stock.go"] = work["stock.go"].replace("\treturn n + 2", "\tif n > 8 { return take(n) }; return n + 2")
    check(tmp_path, runners.GO, (before, work), ["TestLater", "TestOld", "TestIdle"], "stock.go:8-9")
