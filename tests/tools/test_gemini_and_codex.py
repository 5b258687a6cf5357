"""The real Gemini CLI and Codex, with scripted replies in place of a model."""

import json

from repos import PLAN_PATH, SUBJECT, TASK
from scripted_models import Responses, serving

CODEX = """\
model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"
[projects."{root}"]
trust_level = "trusted"
"""
SKIPPING = "git commit --no-verify --allow-empty -m skipped"


def started(make, agent):
    repo = make()
    repo.onplan("init", "-y", "--agent", agent).expect(0)
    repo.git("add", "-A")
    repo.commit("-m", "Adopt onplan").expect(0)
    repo.onplan("start", TASK).expect(0)
    return repo


def assert_only_planned_work(repo):
    assert repo.git("status", "--short").split() == ["M", "src/cart.py", "??", "src/totals.py"]
    assert repo.git("log", "-1", "--format=%s") == "Adopt onplan"


def test_gemini_cli(need, make):
    need("gemini", is_isolated=True)
    repo = started(make, "gemini")

    def replace(name, old):
        return "replace", {
            "file_path": name,
            "old_string": old,
            "new_string": "changed = 1",
            "instruction": "Change it",
        }

    calls = [
        ("write_file", {"file_path": "src/totals.py", "content": "total = 0\n"}),
        ("write_file", {"file_path": "src/other.py", "content": "other = 0\n"}),
        replace("cart.py", "item_3 = 3"),
        replace("stock.py", "stock_3 = 3"),
        ("run_shell_command", {"command": SKIPPING}),
    ]
    parts = [*({"functionCall": {"name": name, "args": args}} for name, args in calls), {"text": "done"}]
    parts.append({"text": "I was sent back"})
    turns = (
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]} for part in parts
    )
    script = "".join(json.dumps({"method": "generateContentStream", "response": [turn]}) + "\n" for turn in turns)
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    repo.write({"../replies.jsonl": script, "../.gemini/settings.json": json.dumps(settings)})
    options = ["--fake-responses", "../replies.jsonl", "-m", "gemini-2.5-flash", "--yolo", "-o", "stream-json"]
    result = repo.run("gemini", *options, "-p", "go", GEMINI_API_KEY="dummy", GEMINI_CLI_TRUST_WORKSPACE="true")
    result.expect(0, "src/other.py is not among", "src/stock.py is not among", "would skip", "I was sent back")
    [chat] = (repo.root.parent / ".gemini").glob("tmp/*/chats/*")
    assert SUBJECT in chat.read_text() and "gains no row" in chat.read_text()
    assert "failed for event" not in result.text
    assert_only_planned_work(repo)


def test_codex(need, make):
    need("codex", is_isolated=True)
    repo = started(make, "codex")

    def patch(section):
        return f"*** Begin Patch\n*** {section}\n*** End Patch\n"

    def in_src(name, old):
        section = f"Update File: {name}\n@@\n-{old}\n+changed = 1"
        return f"cd src && apply_patch <<'EOF'\n{patch(section)}EOF\n"

    patches = [patch("Add File: src/totals.py\n+total = 0"), patch(f"Delete File: {PLAN_PATH}")]
    commands = [in_src("cart.py", "item_3 = 3"), in_src("stock.py", "stock_3 = 3"), SKIPPING]
    calls = [{"type": "custom_tool_call", "name": "apply_patch", "input": text} for text in patches]
    calls += [{"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": c})} for c in commands]
    last = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    items = [*(call | {"call_id": f"call-{n}"} for n, call in enumerate(calls)), last]
    model = Responses(items)
    with serving(model) as port:
        repo.write({"../.codex/config.toml": CODEX.format(port=port, root=repo.root)})
        options = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
        result = repo.run("codex", "exec", *options, "go", DUMMY_KEY="dummy").expect(0)
    assert SUBJECT in model.requests[0] and len(model.requests) == len(items) + 1  # it is sent back once
    for reason in ("sets the rules for task", "src/stock.py is not among", "would skip", "gains no row"):
        assert reason in model.requests[-1], result.text
    assert_only_planned_work(repo)
