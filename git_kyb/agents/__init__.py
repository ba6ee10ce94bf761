"""Coding agents: their settings files, what their hooks send, and what they propose."""
