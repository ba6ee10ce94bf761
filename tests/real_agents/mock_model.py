"""A model that makes scripted tool calls in the agents' four protocols, and keeps each request."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LAST_WORDS = "The mock model is done."


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict | str


def anthropic(call, number):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def openai_responses(call, number):
    if call:
        item = {
            "type": "custom_tool_call",
            "call_id": f"call_{number}",
            "name": call.tool,
            "input": call.arguments,
        }
    else:
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": LAST_WORDS}],
        }
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def openai_chat(call, number):
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        delta = {
            "tool_calls": [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
        }
    else:
        delta = {"content": LAST_WORDS}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]},
    ]


def gemini(call, number):
    part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": LAST_WORDS}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


# The end of a request's path, and what makes the events of its answer.
PROTOCOLS = {
    "/messages": anthropic,
    "/responses": openai_responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": openai_chat,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        events_of = next((answer for end, answer in PROTOCOLS.items() if path.endswith(end)), None)
        if events_of is None:
            self.send_error(404)
            return
        events = events_of(self.server.next_call(json.loads(body)), len(self.server.requests))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


class MockModel(ThreadingHTTPServer):
    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = iter(calls)
        self.requests = []

    def next_call(self, request):
        # A request without tools is beside the conversation: it asks for a title, for example.
        if not any(part.get("tools") for part in (request, *request.get("input", ()))):
            return None
        self.requests.append(request)
        return next(self.calls, None)


@contextmanager
def mock_model(calls):
    """Serves a model that answers each request with the next of `calls`, and then with `LAST_WORDS`."""
    with MockModel(calls) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
