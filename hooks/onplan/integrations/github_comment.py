"""Posts the review on a pull request as one comment, which later runs update."""

import json
from collections.abc import Iterator, Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from onplan.base.disk import read_file
from onplan.base.errors import OnplanError

_MARK = "<!-- onplan review -->\n"
_PAGE = 100  # comments; the most that GitHub gives at once
_MOST_PAGES = 50
_SECONDS = 30


class _RefusedError(OnplanError):
    """GitHub has answered with an error."""


def post_review(env: Mapping[str, str], review: str) -> str | None:
    """Post or update the comment, and return its address. Return None if the job is for no pull request."""
    try:
        number = int(json.loads(read_file(env["GITHUB_EVENT_PATH"]))["pull_request"]["number"])
    except (KeyError, TypeError, ValueError):
        return None
    for name in ("GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY"):
        if not env.get(name):
            raise OnplanError(f"{name} is not set")
    api = _Api(env["GITHUB_API_URL"], env["GITHUB_TOKEN"])
    issues = f"repos/{env['GITHUB_REPOSITORY']}/issues"
    body = {"body": _MARK + review}
    try:
        if earlier := next(_own_comments(api, f"{issues}/{number}/comments"), None):
            return str(api.call("PATCH", f"{issues}/comments/{int(earlier['id'])}", body)["html_url"])
        return str(api.call("POST", f"{issues}/{number}/comments", body)["html_url"])
    except _RefusedError as error:
        raise OnplanError(
            f"{error}. The job needs `pull-requests: write`, which a fork's request is not given"
        ) from None
    except (KeyError, TypeError, ValueError):
        raise OnplanError("GitHub's answer cannot be read") from None


def _own_comments(api: "_Api", path: str) -> Iterator[Mapping[str, Any]]:
    """Yield the comments of earlier runs. Anyone can write the mark, so the author must be this token's too."""
    try:
        login = api.call("GET", "user")["login"]
    except _RefusedError:
        login = None  # the token is a job's or an app's, and writes as a bot
    for page in range(1, _MOST_PAGES + 1):
        comments = api.call("GET", f"{path}?per_page={_PAGE}&page={page}")
        for comment in comments:
            author = comment["user"] or {}
            is_own = author.get("login") == login if login else author.get("type") == "Bot"
            if is_own and (comment["body"] or "").startswith(_MARK.strip()):
                yield comment
        if len(comments) < _PAGE:
            return


class _Api:
    """GitHub's REST API."""

    def __init__(self, address: str, token: str) -> None:
        self._address = address.rstrip("/")
        self._token = token.strip()

    def call(self, method: str, path: str, data: object = None) -> Any:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json", "User-Agent": "onplan"}
        request = Request(
            f"{self._address}/{path}", json.dumps(data).encode() if data else None, headers, method=method
        )
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")  # so that no redirect takes it along
        try:
            with urlopen(request, timeout=_SECONDS) as answer:
                return json.load(answer)
        except HTTPError as error:
            kind = _RefusedError if error.code in (403, 404) else OnplanError
            raise kind(f"GitHub answered {error.code} {error.reason}") from None
        except (OSError, HTTPException) as error:
            raise OnplanError(f"GitHub cannot be reached: {error}") from None
