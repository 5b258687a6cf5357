import base64
import json
import socket
import subprocess
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from repos import SUBJECT, TASK, Repo

USER, PASSWORD = "tester", "not-a-secret"
SETTINGS = """\
WORK_PATH = {folder}
RUN_USER = root
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.home = Repo(folder).write({"app.ini": SETTINGS.format(folder=folder, port=self.port)})
        self.command = ["gitea", "-c", str(folder / "app.ini")]

    def run(self, *args):
        self.home.run(*self.command, *args).expect(0)

    def post(self, path, **fields):
        """Its status and its answer. The server says 404 or 405 while it starts, or works out a request."""
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        request = Request(f"http://127.0.0.1:{self.port}/api/v1/{path}", json.dumps(fields).encode(), headers)
        for _ in range(300):
            try:
                with urlopen(request, timeout=60) as answer:
                    return answer.status, answer.read().decode()
            except HTTPError as error:
                if error.code not in (404, 405):
                    return error.code, error.read().decode()
            except OSError:
                pass
            time.sleep(0.2)
        raise TimeoutError(path)

    def merge(self, head, title, how):
        status, text = self.post(f"repos/{USER}/shop/pulls", base="main", head=head, title=title)
        assert status == 201, text
        return self.post(f"repos/{USER}/shop/pulls/{json.loads(text)['number']}/merge", Do=how)


@pytest.fixture
def gitea(need, tmp_path):
    need("gitea", is_isolated=True)
    server = Gitea(tmp_path / "gitea")
    server.run("migrate")
    account = ["--username", USER, "--password", PASSWORD, "--email", "test@example.com"]
    server.run("admin", "user", "create", "--admin", *account, "--must-change-password=false")
    with subprocess.Popen([*server.command, "web"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield server
        finally:
            process.kill()


def test_a_teams_work_on_a_gitea_server(gitea, make):
    repo = make(config='preset: strict\ntopic_branches: ["topic/*"]\n')
    assert gitea.post("user/repos", name="shop", default_branch="main")[0] == 201
    repo.git("remote", "add", "origin", f"http://{USER}:{PASSWORD}@127.0.0.1:{gitea.port}/{USER}/shop.git")
    repo.git("push", "origin", "main")
    stored = Repo(gitea.home.root / f"repositories/{USER}/shop.git")
    stored.onplan("install", "--server").expect(0, "pre-receive.d/onplan")
    gitea.run("admin", "regenerate", "hooks")
    stored.onplan("doctor").expect(0, "pre-receive hook runs onplan")

    def on_main(branch):
        repo.git("fetch", "-q", "origin")
        repo.git("switch", "-q", "-C", branch, "origin/main")
        return repo

    repo.do_task().stray().land()
    repo.run("git", "push", "origin", "cart").expect(1, "[scope] src/stock.py")
    on_main("cart").do_task().land()
    repo.git("push", "origin", "cart")
    assert gitea.merge("cart", SUBJECT, "squash")[0] == 200
    assert on_main("topic/revert").states() == {TASK: "done"}

    repo.git("revert", "--no-edit", "HEAD")
    repo.git("push", "origin", "topic/revert")
    assert gitea.merge("topic/revert", f'Revert "{SUBJECT}"', "squash")[0] == 200
    assert on_main("topic/again").states() == {TASK: "open"}

    repo.do_task().append("src/totals.py").land()
    repo.git("push", "origin", "topic/again")
    assert gitea.merge("topic/again", "The totals, again", "merge")[0] == 200
    assert on_main("topic/mend").states() == {TASK: "done"}

    # Squashed under its title alone, a follow-up loses the trailer that names its task.
    repo.append("src/totals.py").land(f"Round the totals\n\nPlan-Task: {TASK}")
    repo.git("push", "origin", "topic/mend")
    before = stored.git("rev-parse", "main")
    assert gitea.merge("topic/mend", "Something else", "squash")[0] != 200
    assert stored.git("rev-parse", "main") == before
