"""The public Python names. Import them from `git_kyb` itself."""

from typing import TYPE_CHECKING

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, KybError, NotFound, Refused
from git_kyb.memory.memory import Memory
from git_kyb.memory.scope_state import ScopeState
from git_kyb.memory.sharing_state import Hook, Sharing
from git_kyb.ops.agents.agent_install import AgentFile, AgentSetUp, agent_install, agent_uninstall
from git_kyb.ops.agents.brief import Brief, Briefed, brief
from git_kyb.ops.agents.pin import Pinned, pin, unpin
from git_kyb.ops.exchange.export import Exported, export_entries
from git_kyb.ops.exchange.import_ import import_entries, write_entries
from git_kyb.ops.exchange.promote import Promoted, promote
from git_kyb.ops.find.activity import Activity, Moments, activity, moments
from git_kyb.ops.find.graph import Graph, graph
from git_kyb.ops.find.log import Difference, Log, LogRecord, diff, log
from git_kyb.ops.find.related import Related, Relative, related, supersede
from git_kyb.ops.find.search import Hit, SearchResult, search
from git_kyb.ops.find.show import Shown, show
from git_kyb.ops.find.similar import Alike, Similar, similar
from git_kyb.ops.find.why import Why, why
from git_kyb.ops.plumbing.schema import EntryFile, EntryFiles, Keys, Schema, cat_entry, ls_entries, schema
from git_kyb.ops.remember.add import Written, add, edit, retract
from git_kyb.ops.remember.capture import Captured, Drafted, Forecast, PassedOver, capture_commits
from git_kyb.ops.remember.hints import Precedent
from git_kyb.ops.remember.undo import Undone, undo
from git_kyb.ops.review.consolidate import Consolidated, Proposed, consolidate
from git_kyb.ops.review.review import Awaiting, Queue, Reviewed, Verdict, ack, dismiss, dispute, review
from git_kyb.ops.setup.doctor import Diagnosis, Problem, doctor
from git_kyb.ops.setup.index import IndexState, update_index
from git_kyb.ops.setup.init import Initialised, Uninstalled, init, uninstall
from git_kyb.ops.setup.serve_token_add import Holders, NewToken, Revoked, add_token, list_tokens, revoke_token
from git_kyb.ops.setup.status import Status, status
from git_kyb.ops.share.freeze import Frozen, freeze, unfreeze
from git_kyb.ops.share.group_add import Groups, GroupState, Joined, Left, group_add, group_list, group_remove
from git_kyb.ops.share.move import move
from git_kyb.ops.share.resolve import resolve
from git_kyb.ops.share.scrub import Erased, scrub
from git_kyb.ops.share.sync import StoreSynced, Synced, SyncFailure, sync
from git_kyb.ops.work.deadlines import Deadlines, Due, FollowUps, OpenFollowUps, deadlines, followups
from git_kyb.ops.work.incidents import Board, Incidents, board, incidents
from git_kyb.ops.work.mark import comment, mark
from git_kyb.ops.work.new_work import decide, incident, task
from git_kyb.read.code_rows import Bearing
from git_kyb.read.conflict_sides import Side
from git_kyb.read.rows import Listing, Row, list_entries
from git_kyb.registry.results import Result, to_json
from git_kyb.write.bulk import Imported, Skipped

if TYPE_CHECKING:
    from git_kyb.memory_tool import MemoryTool
else:

    def __getattr__(name):
        """Anthropic's SDK is slow to import, so it waits until its class is asked for."""
        if name != "MemoryTool":
            raise AttributeError(name)
        from git_kyb.memory_tool import MemoryTool

        return MemoryTool


__all__ = [
    "Activity",
    "AgentFile",
    "AgentSetUp",
    "Alike",
    "Awaiting",
    "Bearing",
    "Board",
    "Brief",
    "Briefed",
    "Captured",
    "Conflict",
    "Consolidated",
    "Deadlines",
    "Diagnosis",
    "Difference",
    "Drafted",
    "Due",
    "Entry",
    "EntryFile",
    "EntryFiles",
    "Erased",
    "Exported",
    "FollowUps",
    "Forecast",
    "Frozen",
    "Graph",
    "GroupState",
    "Groups",
    "Hit",
    "Holders",
    "Hook",
    "Imported",
    "Incidents",
    "IndexState",
    "Initialised",
    "InvalidInput",
    "Joined",
    "Keys",
    "KybError",
    "Left",
    "Listing",
    "Log",
    "LogRecord",
    "Memory",
    "MemoryTool",
    "Moments",
    "NewToken",
    "NotFound",
    "OpenFollowUps",
    "PassedOver",
    "Pinned",
    "Precedent",
    "Problem",
    "Promoted",
    "Proposed",
    "Queue",
    "Refused",
    "Related",
    "Relative",
    "Result",
    "Reviewed",
    "Revoked",
    "Row",
    "Schema",
    "ScopeState",
    "SearchResult",
    "Sharing",
    "Shown",
    "Side",
    "Similar",
    "Skipped",
    "Status",
    "StoreSynced",
    "SyncFailure",
    "Synced",
    "Undone",
    "Uninstalled",
    "Verdict",
    "Why",
    "Written",
    "ack",
    "activity",
    "add",
    "add_token",
    "agent_install",
    "agent_uninstall",
    "board",
    "brief",
    "capture_commits",
    "cat_entry",
    "comment",
    "consolidate",
    "deadlines",
    "decide",
    "diff",
    "dismiss",
    "dispute",
    "doctor",
    "edit",
    "export_entries",
    "followups",
    "freeze",
    "graph",
    "group_add",
    "group_list",
    "group_remove",
    "import_entries",
    "incident",
    "incidents",
    "init",
    "list_entries",
    "list_tokens",
    "log",
    "ls_entries",
    "mark",
    "moments",
    "move",
    "pin",
    "promote",
    "related",
    "resolve",
    "retract",
    "review",
    "revoke_token",
    "schema",
    "scrub",
    "search",
    "show",
    "similar",
    "status",
    "supersede",
    "sync",
    "task",
    "to_json",
    "undo",
    "unfreeze",
    "uninstall",
    "unpin",
    "update_index",
    "why",
    "write_entries",
]
