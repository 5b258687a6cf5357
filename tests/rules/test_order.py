from repos import PLAN, TASK, front_matter


def test_order(make):
    second = front_matter("stock: count", modify="src/stock.py", depends_on=[TASK, "shop/00-setup"])
    repo = make(files={"docs/plans/shop/02-stock.md": second})
    assert repo.stray().log_row("shop/02-stock").staged("stock: count").expect(1, "no commit yet").found() == ["order"]
    repo.git("reset", "-q", "--hard")
    repo.do_task().land()
    assert repo.stray().log_row("shop/02-stock").staged("stock: count").outcome == ("task",)


def test_a_dependency_in_the_text_that_is_unknown(make):
    repo = make(PLAN.replace("\n## Files", "**Depends on:** `shop/09-nope`, M5-1 and `lib/v2.py`\n\n## Files"))
    assert repo.do_task().staged().expect(1, "not a known task").found() == ["order"]


def test_start_gives_the_rules_reason_for_an_unknown_dependency(make):
    repo = make(PLAN.replace("\n## Files", "**Depends on:** `shop/09-nope`\n\n## Files"))
    repo.onplan("start", TASK).expect(1, "it depends on shop/09-nope, which is not a known task")
