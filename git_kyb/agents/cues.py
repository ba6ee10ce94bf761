"""What a hook's input gives recall to go by: a prompt, the files that a tool touched, or a failure."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from git_kyb.agents import touched_files
from git_kyb.agents.touched_files import Touched

_MOST_FILES, _MOST_PLACES = 50, 500
# Of a longer text, this much is kept from each end.
_END_CHARACTERS = 6000
_SHELL_TOOL = re.compile(r"bash|shell|terminal|exec_command", re.IGNORECASE)
_FILE_TOOL = re.compile(r"read|view|edit|write|create|replace", re.IGNORECASE)
# Agents send their own messages through the prompt hook too, each in one of these tags.
_INJECTED_TAGS = (
    "(?:task|subagent|system)[-_]notification|system[-_]reminder|(?:hook|environment)_context|turn_aborted"
    "|(?:teammate|agent|cross-session)-message|(?:bash|local-command)-(?:stdout|stderr|caveat)"
)
_INJECTED_BLOCK = re.compile(
    rf"(?:^|(?<=>))[ \t]*<({_INJECTED_TAGS})(?:\s[^<>]{{0,500}})?>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE
)
_OUTPUT_KEYS = ("llmContent", "textResultForLlm", "text_result_for_llm", "output", "stdout", "stderr")
_EXIT_CODE = re.compile(
    r"^(?:Exit code:? |Process exited with code |<.*(?:completed|exited) with exit code )(-?\d{1,9})>?$",
    re.IGNORECASE | re.MULTILINE,
)
# Gemini CLI puts these around the output of every command.
_WRAPPING = re.compile(r"</?untrusted_context>|^Output: |^Process Group PGID: \d+$", re.MULTILINE)
_SIGN_OF_FAILURE = re.compile(
    r"(?:Error|Exception)\b|\b(?:ERROR|FAIL|FAILED|ERR!|E[A-Z]{4,}:)|(?i:\b(?:error|fatal|panic)(?:\[\w+])?:"
    r"|(?<!\b0 )\bfailed\b|not found|no such file|denied|refused|timed out|segmentation fault|\bcannot\b)"
)


class Cue(NamedTuple):
    # `prompt`, `file` or `failure`.
    kind: str
    text: str | None = None
    files: Sequence[Touched] = ()


def cue_in(given: Mapping[str, Any], event: str, folder: str, *, tells_failure: bool) -> Cue | None:
    """Return the cue in a hook's input, if it holds one.

    Without `tells_failure`, the agent gives no exit code, and a command is judged by its output.
    """
    if event == "prompt":
        prompt = given.get("prompt")
        typed = typed_in(prompt) if isinstance(prompt, str) else ""
        return Cue("prompt", _shortened(typed)) if typed else None
    tool = str(given.get("tool_name") or given.get("toolName") or "")
    arguments = _as_object(given.get("tool_input") or given.get("toolArgs"), "command")
    command = _command_in(arguments)
    if isinstance(named := arguments.get("workdir") or arguments.get("dir_path"), str):
        folder = named if named.startswith("/") else f"{folder}/{named}"
    is_shell = bool(_SHELL_TOOL.search(tool))
    if is_shell and (output := _failure_in(given, event, command, tells_failure)):
        return Cue("failure", output)
    if event == "failure" or tool.startswith("mcp"):
        return None
    if (is_shell or "patch" in tool.lower()) and "*** Begin Patch" in command:
        files = list(islice(touched_files.by_patch(command, folder), _MOST_PLACES))
    elif is_shell:
        files = list(islice(touched_files.by_shell(command, folder), _MOST_PLACES))
    else:
        files = touched_files.by_file_tool(arguments, folder) if _FILE_TOOL.search(tool) else []
    # One place of each file comes first, so that the many hunks of one do not crowd out the others.
    firsts = {one.path: one for one in reversed(files)}
    files = [
        one for one in dict.fromkeys([*(firsts[one.path] for one in files), *files]) if _is_path(one.path)
    ]
    return Cue("file", files=files[:_MOST_FILES]) if files else None


def typed_in(prompt: str) -> str:
    """What a person typed of a prompt, without the blocks that the agent's program put in."""
    typed = _INJECTED_BLOCK.sub("", prompt).strip()
    return "" if typed.startswith("[SYSTEM NOTIFICATION") else typed


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def _failure_in(given: Mapping[str, Any], event: str, command: str, tells_failure: bool) -> str:
    """The output of a command that failed; empty if it did not."""
    keys = ("error", "tool_response", "toolResult", "tool_result", "tool_output")
    response = _as_object(next(filter(None, map(given.get, keys)), None), "output")
    output = _shortened("\n".join(text for key in _OUTPUT_KEYS if isinstance(text := response.get(key), str)))
    codes = [response.get("exit_code"), response.get("exitCode"), *map(int, _EXIT_CODE.findall(output)[::-1])]
    code = next((code for code in codes if isinstance(code, int)), None)
    if event == "failure":
        has_failed = not given.get("is_interrupt")
    elif code is not None or tells_failure:
        has_failed = bool(code)
    else:
        has_failed = bool(_SIGN_OF_FAILURE.search(output)) and not touched_files.only_reads(command)
    return _WRAPPING.sub("", _EXIT_CODE.sub("", output)).strip() if has_failed else ""


def _command_in(arguments: Mapping[str, Any]) -> str:
    for key in ("command", "cmd", "patchText", "patch", "input"):
        match arguments.get(key):
            case str(text):
                return text
            case [*_, "-c" | "-lc", str(text)] | ["apply_patch", str(text)]:
                return text
            case list(words):
                return " ".join(map(str, words))
    return ""


def _as_object(value: Any, key: str) -> Mapping[str, Any]:
    """Some agents send an object as JSON text, and some send a bare text, which is then put under `key`."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(value), dict):
                return found
        return {key: value}
    return value if isinstance(value, dict) else {}


def _shortened(text: str) -> str:
    is_long = len(text) > 2 * _END_CHARACTERS
    return f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}" if is_long else text
