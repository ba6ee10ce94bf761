"""Telling a coding agent from a person."""

import os

KNOWN_AGENTS = {
    "CLAUDECODE": "claude",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_THREAD_ID": "codex",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
}


def agent_from_environment() -> str | None:
    named = os.environ.get("KYB_AGENT", "").strip()[:100]
    return named or next((name for variable, name in KNOWN_AGENTS.items() if os.environ.get(variable)), None)
