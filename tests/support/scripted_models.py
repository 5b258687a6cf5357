"""Stand-ins for a model's API on loopback, which give an agent scripted replies and keep what it sends."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(events_for):
    """Yield a server's port. `events_for` gives the server-sent events that answer a request's body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            events = events_for(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


class Messages:
    """Anthropic's Messages API. Each turn is some text, or a tool's name and input; after the last it says "done".

    A turn may also be a function of the request, which returns one of those.
    """

    def __init__(self, *turns):
        self._turns = list(turns)
        self.requests = []

    def __call__(self, body):
        turn = "A title"
        if json.loads(body).get("tools"):  # a request with none is the agent's own housekeeping
            self.requests.append(body)
            turn = self._turns.pop(0) if self._turns else "done"
            turn = turn(body) if callable(turn) else turn
        if isinstance(turn, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
        else:
            block = {"type": "tool_use", "id": f"toolu_{id(self)}_{len(self.requests)}", "name": turn[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{id(body)}_{len(self.requests)}", "role": "assistant", "content": [], "usage": usage}
        reason = "end_turn" if isinstance(turn, str) else "tool_use"
        return [
            {"type": "message_start", "message": message | {"type": "message", "model": "scripted"}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses:
    """OpenAI's Responses API, with one output item a turn. The last one is repeated."""

    def __init__(self, items):
        self._items = items
        self.requests = []

    def __call__(self, body):
        self.requests.append(body)
        response = {"response": {"id": f"reply-{len(self.requests)}"}}
        item = {"item": self._items[min(len(self.requests), len(self._items)) - 1]}
        parts = (("created", response), ("output_item.done", item), ("completed", response))
        return [{"type": f"response.{name}"} | fields for name, fields in parts]
