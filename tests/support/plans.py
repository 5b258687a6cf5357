"""Plans that more than one test module uses."""

from repos import PLAN, SUBJECT

GIVEN = "docs/plans/shop/files/tests/totals.rs"
GIVING = PLAN + "- Copy, from `docs/plans/shop/files/`: `tests/totals.rs`\n"
BEFORE = """\
use tax;

fn total(items: &[Item]) -> u32 {
    let sum = add(items);
    debug("a b");
    sum
}

fn unused() {}

fn far_away() {
    rest();
}
"""
EDITS = f"""\
Commit subject: {SUBJECT}

## Files

- Modify: `src/lib.rs`

## Edits

### `src/lib.rs`

**E1.** The line

```rust
    let sum = add(items);
```

becomes

```rust
    // With tax.
    let sum = with_tax(add(items), RATE);
```

**E2.** Remove it. The lines

```rust
fn unused() {{}}
```

become

```rust
```
"""
AFTER = BEFORE.replace("let sum = add(items)", "// With tax.\n    let sum = with_tax(add(items), RATE)")
AFTER = AFTER.replace("fn unused() {}\n", "")


def gsd(paths, depends_on="[]"):
    return f"---\ndepends_on: {depends_on}\nfiles_modified: {paths}\n---\n<task><files>b.py</files></task>\n"
