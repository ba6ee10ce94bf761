"""What an agent tells its hook, whichever agent it is, and the form in which it takes an answer."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from git_kyb.agents.adapters import Adapter, adapter_named

if TYPE_CHECKING:
    from git_kyb.agents.cues import Cue

_TAIL_BYTES = 2 << 20
_PASCAL_EVENTS = {
    "sessionStart": "SessionStart",
    "userPromptSubmitted": "UserPromptSubmit",
    "postToolUse": "PostToolUse",
}


class HookCall:
    def __init__(self, registered: Adapter, event: str, given: bytes, *, is_users: bool = False) -> None:
        self.registered = registered
        self.event = event
        self.is_users = is_users
        # Tells this hook from the others that may fire for the same event.
        self.hook = f"{registered.name} {'user' if is_users else 'project'}"
        self._given = _object(given)
        guests = map(adapter_named, registered.hooks.also_run_by)
        # The agent that is calling, which may be running another's hooks.
        self.adapter = next((one for one in guests if self._given.keys() & one.hooks.signs), registered)
        self.session = self._text("session_id", "sessionId", "conversation_id")
        self.source = self._text("source")
        # Where the agent was started. It may have changed into another repository since.
        self._project = os.environ.get("CLAUDE_PROJECT_DIR") or os.environ.get("GEMINI_PROJECT_DIR")
        # A subagent shares the session, but not what was said in it.
        self.conversation = self.session and " ".join(filter(None, (self.session, self._text("agent_id"))))

    @property
    def needs_memory(self) -> bool:
        """Whether there is anything to do. Most replies propose nothing, and many tools touch no file."""
        if self.event not in self.adapter.hooks.events:
            # An agent that runs another's hook may drop its text, which would still count as given.
            return False
        if self.event == "stop":
            return "knowledge-proposals" in self.reply.lower()
        if self.event == "turn" and (prompt := self._text("prompt")):
            from git_kyb.agents.cues import typed_in

            return bool(typed_in(prompt))
        return self.event in ("start", "turn", "compact") or self.cue is not None

    @cached_property
    def cue(self) -> "Cue | None":
        from git_kyb.agents.cues import cue_in

        return cue_in(
            self._given, self.event, self.folders[0], tells_failure=self.adapter.hooks.tells_failure
        )

    @cached_property
    def folders(self) -> list[str]:
        """The folders that the agent works in. A user-level hook may be started in any other."""
        roots = self._given.get("workspace_roots")
        named = [self._text("cwd"), *(roots if isinstance(roots, list) else ())]
        folders = [name for name in named if name and isinstance(name, str)] or ["."]
        return list(dict.fromkeys(map(os.path.abspath, [*folders, *filter(None, [self._project])])))

    @property
    def paths(self) -> list[str]:
        """The files that the agent's tool touched."""
        files = self.cue.files if self.event == "tool" and self.cue else ()
        return [one.path for one in files]

    def comes_from_outside(self, top: str) -> bool:
        """Whether this is the hook of a project that the agent does not name, and that is not at `top`."""
        settings = os.path.join(top, self.registered.project.hooks)
        return not (self.is_users or self._project or os.path.exists(settings))

    @cached_property
    def reply(self) -> str:
        """The agent's last reply. If the hook's input lacks it, it is read from the transcript."""
        if text := self._text("last_assistant_message", "prompt_response", "text"):
            return text
        with suppress(OSError, ValueError):
            for record in _newest_first(os.path.expanduser(self._text("transcript_path", "transcriptPath"))):
                match record:
                    case {"type": "assistant.message", "data": {"content": str(text)}} if text.strip():
                        return text
                    case {"type": "assistant", "message": message} | {
                        "role": "assistant",
                        "message": message,
                    }:
                        if text := _said(message):
                            return text
                    case {"type": "user" | "user.message"} | {"role": "user"}:
                        break
        return ""

    def with_context(self, text: str) -> dict[str, Any]:
        name = self.adapter.hooks.events[self.event]
        nested = {"hookEventName": _PASCAL_EVENTS.get(name, name), "additionalContext": text}
        return {key: nested if key == "hookSpecificOutput" else text for key in self.adapter.hooks.context}

    def with_message(self, text: str) -> dict[str, Any]:
        """An answer that shows `text` to the user, not to the model."""
        return {"systemMessage": f"git kyb: {text}"} if self.adapter.hooks.shows_messages else {}

    def _text(self, *names: str) -> str:
        return next((text for name in names if isinstance(text := self._given.get(name), str) and text), "")


def _object(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(data.decode("utf-8-sig", errors="replace")), dict):
            return found
    return {}


def _newest_first(path: str) -> Iterator[dict[str, Any]]:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            yield from map(_object, reversed(file.read().splitlines()))


def _said(message: Any) -> str:
    match message:
        case {"content": str(text)}:
            return text
        case {"content": list(blocks)}:
            return "\n".join(str(one.get("text", "")) for one in blocks if isinstance(one, dict)).strip()
    return ""
