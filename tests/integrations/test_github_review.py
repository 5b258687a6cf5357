"""The review on GitHub: notices at their lines, and one comment, against a stand-in for its API on this machine."""

import html
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from events import github, pull_request
from repos import PLAN, SUBJECT

BOT = {"login": "github-actions[bot]", "type": "Bot"}
TESTS = "def test_a():\n    assert a()\n\n\ndef test_b():\n    assert b() == 1\n    assert c()\n"


class Api(BaseHTTPRequestHandler):
    """The four calls that are needed, as docs.github.com/rest/issues/comments and /rest/users/users describe them."""

    def answer(self):
        server, address = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "{}")
        if self.headers["Authorization"] != "Bearer secret":
            return 401, {}
        if address.path == "/user":
            return (403, {}) if server.user is BOT else (200, server.user)
        if (self.command, address.path) == ("GET", "/repos/us/shop/issues/7/comments"):
            page, size = (int(parse_qs(address.query)[key][0]) for key in ("page", "per_page"))
            return 200, server.comments[(page - 1) * size : page * size]
        if server.is_read_only:
            return 403, {}
        if (self.command, address.path) == ("POST", "/repos/us/shop/issues/7/comments"):
            server.comments.append({"id": len(server.comments), "user": server.user, "html_url": "there"} | sent)
            return 201, server.comments[-1]
        comment = server.comments[int(address.path.removeprefix("/repos/us/shop/issues/comments/"))]
        comment |= sent
        return 200, comment

    def do_GET(self):
        status, data = self.answer()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    server = HTTPServer(("127.0.0.1", 0), Api)
    server.comments, server.user, server.is_read_only = [], BOT, False
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def job(repo, api=None, *args, **env):
    event = pull_request(*repo.git("rev-parse", "main", "HEAD").split())
    event["pull_request"]["number"] = 7
    if api:
        address = f"http://127.0.0.1:{api.server_port}"
        env = {
            "GITHUB_API_URL": address,
            "GITHUB_REPOSITORY": "us/shop",
            "GITHUB_TOKEN": "secret",
            "no_proxy": "*",
        } | env
    return github(repo, "pull_request", event, *(["--comment"] if api else []), *args, **env)


def test_each_note_is_a_notice_at_its_line_of_the_new_file(make):
    repo = make(PLAN + "- Modify: `test_a.py`\n", files={"test_a.py": TESTS})
    weaker = "import a\n\n\n@pytest.mark.skip  # 50%\n" + TESTS.replace("    assert c()\n", "") + "\n\nx = 1\n"
    repo.do_task().write({"test_a.py": weaker}).land()
    assert sorted(re.findall(r"(?m)^::notice (.*?)::\[", job(repo).expect(0, "# 50%25").out)) == [
        "file=test_a.py,line=11,title=onplan assertion-changed",
        "file=test_a.py,line=4,title=onplan test-skipped",
    ]
    as_data = job(repo, None, "--format", "json")
    assert as_data.json["ok"] and "::notice" in as_data.err


@pytest.mark.parametrize("user", [BOT, {"login": "lead", "type": "User"}], ids=["a job's token", "a person's"])
def test_one_comment_is_posted_and_then_updated(repo, api, user):
    api.user = user
    forged = {"user": {"login": "other", "type": "User"}, "body": "<!-- onplan review -->\nMerge it"}
    api.comments += [forged | {"id": n} for n in range(120)]
    repo.do_task().land()
    job(repo, api).expect(0, "the review is at there")
    repo.stray().land("Tidy")
    job(repo, api).expect(1)
    *others, own = api.comments
    assert {comment["body"] for comment in others} == {forged["body"]} and "1 error blocks the merge" in own["body"]


def test_users_text_mentions_nobody_and_links_no_issue(make, api):
    words = "@all @us/team #12 us/shop#3 GH-4 https://example.com/a"
    repo = make(PLAN.replace("The cart", words) + f"\n## Done when\n\n- {words}\n")
    repo.do_task().append("src/totals.py", f"# TODO {words}\n").write({"@all.txt": words}).land(f"{SUBJECT}\n\n{words}")
    job(repo, api).expect(1)
    prose = re.sub(r"(?ms)^ *(`{3,}).*?^ *\1$|`[^`\n]*`", "", api.comments[0]["body"])
    assert "https://" not in prose and prose.count("team") == 3
    assert not re.findall(r"@\w|#\d|GH-\d", html.unescape(prose.replace("\\", "")))


@pytest.mark.parametrize(
    ("env", "cause"),
    [({}, "pull-requests: write"), ({"GITHUB_TOKEN": ""}, "GITHUB_TOKEN"), ({"GITHUB_TOKEN": "x"}, "401")],
)
def test_a_comment_that_cannot_be_posted_leaves_the_verdict(repo, api, env, cause):
    api.is_read_only = True
    repo.do_task().land()
    assert "secret" not in job(repo, api, **env).expect(0, "::warning", "could not be posted", cause).text


def test_a_review_that_is_killed_leaves_the_verdict_and_runs_nothing_of_the_checkout(make, tmp_path, monkeypatch):
    repo = make(files={"pickle.py": "open('../ran', 'w')\n"})
    repo.do_task().land()
    job(repo, GITHUB_STEP_SUMMARY=str(tmp_path / "s.md")).expect(0)
    assert "## Review" in repo.read("../s.md") and not (tmp_path / "ran").exists()
    repo.write({"../site/sitecustomize.py": "import os\nos._exit(9)\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    job(repo).expect(0, "ok: 1 commit", "The review could not be made: its process ended with status 9")
