"""A team's everyday work with branches, as the manual describes it, passes the hooks and a server under `strict`."""

import pytest

from repos import LOG, LOG_TEXT

PLAN = """\
**Branch:** `m1`
**Commit subject:** `parser: accept tabs`

## Files

- Create: `src/tabs.py`
- Modify: `src/parser.py`

## Steps

- [ ] Expand each tab.
"""
CONFIG = """\
preset: strict
plans_from: [main]
topic_branches: ["topic/**", "hotfix/**"]
exempt:
  - {paths: [CHANGELOG.md, VERSION], subject: "^Release "}
  - {paths: ["**/*.py"], subject: "^Format: ", author: "@example.com$"}
  - {paths: ["web/**", "!web/shared/**"]}
"""
DO_THE_TASK = 'do_the_task() { echo "TAB = 9" > src/tabs.py; echo "import tabs" >> src/parser.py; }\n'
RECIPES = {
    "a pull request": """
        git switch -c topic/tabs
        onplan start M1/01-tabs
        do_the_task && onplan log
        git add -A && git commit -m "parser: accept tabs"
        git push origin topic/tabs
        git switch -c m1 main
        git merge --squash topic/tabs && git commit -m "parser: accept tabs (#7)"
        git push origin m1
    """,
    "stacked pull requests": """
        onplan new M1/02-width --modify src/lexer.py -m "lexer: count a tab's width"
        git add -A && git commit -m "Plan the width" && git push origin main
        git switch -c topic/tabs
        do_the_task && onplan log M1/01-tabs
        git add -A && git commit -m "parser: accept tabs"
        git switch -c topic/width
        echo "WIDTH = 8" >> src/lexer.py && onplan log M1/02-width
        git commit -am "lexer: count a tab's width"
        git push origin topic/tabs topic/width
        git switch main
        git merge --squash topic/tabs && git commit --no-edit && git push origin main
        git rebase --onto main topic/tabs topic/width && git push --force-with-lease origin topic/width
        git switch main
        git merge --squash topic/width && git commit --no-edit && git push origin main
    """,
    "a release branch": """
        git push origin main:develop
        git switch -c m1
        do_the_task && onplan log
        git add -A && git commit -m "parser: accept tabs" && git push origin m1
        git switch develop
        git merge --no-ff --no-edit m1 && git push origin develop :m1 && git branch -D m1
        git switch main
        echo 1.0.1 > VERSION && git commit -am "Release 1.0.1" && git push origin main
        git switch develop
        git merge --no-edit main && git push origin develop
        onplan ci --base origin/main --branch develop
        git switch main
        git merge --no-ff --no-edit develop && git push origin main
    """,
    "amending a plan": """
        sed -i.bak 's|^- Modify: `src/parser.py`|&, `src/lexer.py`|' docs/plans/M1/01-tabs.md
        rm docs/plans/M1/*.bak
        git commit -am "Let M1/01-tabs change the lexer"
        git push origin main
        git switch -c m1
        do_the_task && echo "import tabs" >> src/lexer.py && onplan log
        git add -A && git commit -m "parser: accept tabs"
        git push origin m1
    """,
    "stopping": """
        git switch -c m1
        onplan start M1/01-tabs
        echo "TAB = 9" > src/tabs.py
        onplan stop -m "the lexer drops tabs before the parser sees them"
        git push origin m1
        onplan status | grep stopped
    """,
    "a review fix": """
        git switch -c m1
        do_the_task && onplan log
        git add -A && git commit -m "parser: accept tabs"
        echo "WIDTH = 8" >> src/tabs.py
        git commit -am "parser: widen tab stops" -m "Plan-Task: M1/01-tabs"
        git push origin m1
    """,
    "a release": """
        echo 1.1.0 > VERSION && echo "## 1.1.0" >> CHANGELOG.md
        git commit -am "Release 1.1.0" && git tag v1.1.0
        git push origin main v1.1.0
    """,
    "a hotfix": """
        echo "LIMIT = 10" >> src/lexer.py && git add -A
        onplan new fixes/limit --staged -m "lexer: bound the input"
        git add docs/plans && git commit -m "Plan the limit" -- docs/plans
        git push origin main
        git switch -c hotfix/limit
        onplan log fixes/limit
        git commit -am "lexer: bound the input"
        git push origin hotfix/limit hotfix/limit:main
    """,
    "a backport": """
        git push origin main:release/1
        onplan new fixes/limit --modify src/lexer.py -m "lexer: bound the input"
        git add -A && git commit -m "Plan the limit" && git push origin main
        echo "LIMIT = 10" >> src/lexer.py && onplan log fixes/limit
        git commit -am "lexer: bound the input" && git push origin main
        git switch release/1
        git cherry-pick -x main
        git push origin release/1
    """,
    "a formatter run": """
        echo "" >> src/parser.py && echo "" >> src/lexer.py
        git commit -am "Format: run the formatter"
        git push origin main
    """,
    "archiving": """
        git switch -c m1
        do_the_task && onplan log
        git add -A && git commit -m "parser: accept tabs"
        git push origin m1 m1:main
        mkdir docs/archive && git mv docs/plans/M1 docs/archive/M1
        git commit -m "Archive M1"
        git push origin m1:main
    """,
    "a monorepo": """
        mkdir -p web/shared && echo "<p>" > web/index.html
        git add -A && git commit -m "Another team's page"
        git push origin main
        echo "{}" > web/shared/api.json && git add -A
        if git commit -m "Change the shared API"; then exit 1; fi
    """,
}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_under_strict_against_a_server(empty, name):
    files = {"docs/plans/M1/01-tabs.md": PLAN, ".onplan.yaml": CONFIG, LOG: LOG_TEXT}
    files |= dict.fromkeys(["src/parser.py", "src/lexer.py", "VERSION", "CHANGELOG.md"], "first\n")
    empty.write(files).land("Start")
    server = empty.with_remote()
    server.onplan("install", "--server").expect(0)
    empty.onplan("install").expect(0)
    before = server.git("for-each-ref")
    # Under `set -e` a failure before `&&` would go unnoticed.
    script = DO_THE_TASK + RECIPES[name].replace(" && ", "\n")
    assert "warning" not in empty.run("sh", "-ec", script).expect(0).text
    assert server.git("for-each-ref") != before
