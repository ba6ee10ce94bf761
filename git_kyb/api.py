"""The public Python names. Import them from `git_kyb` itself."""

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, KybError, NotFound, Refused
from git_kyb.ops.change import Written, add, edit, retract
from git_kyb.ops.doctor import Diagnosis, Problem, doctor
from git_kyb.ops.history import Difference, Log, LogRecord, diff, log
from git_kyb.ops.indexing import IndexState, update_index
from git_kyb.ops.listing import Listing, Row, list_entries
from git_kyb.ops.memory import Memory
from git_kyb.ops.plumbing import EntryFile, EntryFiles, Keys, Schema, cat_entry, ls_entries, schema
from git_kyb.ops.resolve import resolve
from git_kyb.ops.results import Result, to_json
from git_kyb.ops.scrub import Erased, scrub
from git_kyb.ops.search import Hit, SearchResult, search
from git_kyb.ops.setup import Initialised, Uninstalled, init, uninstall
from git_kyb.ops.sharing_state import Hook, Sharing
from git_kyb.ops.show import Shown, show
from git_kyb.ops.sides import Side
from git_kyb.ops.status import Status, status
from git_kyb.ops.sync import Synced, sync
from git_kyb.ops.transfer import Exported, Imported, Skipped, export_entries, import_entries, write_entries

__all__ = [
    "Conflict",
    "Diagnosis",
    "Difference",
    "Entry",
    "EntryFile",
    "EntryFiles",
    "Erased",
    "Exported",
    "Hit",
    "Hook",
    "Imported",
    "IndexState",
    "Initialised",
    "InvalidInput",
    "Keys",
    "KybError",
    "Listing",
    "Log",
    "LogRecord",
    "Memory",
    "NotFound",
    "Problem",
    "Refused",
    "Result",
    "Row",
    "Schema",
    "SearchResult",
    "Sharing",
    "Shown",
    "Side",
    "Skipped",
    "Status",
    "Synced",
    "Uninstalled",
    "Written",
    "add",
    "cat_entry",
    "diff",
    "doctor",
    "edit",
    "export_entries",
    "import_entries",
    "init",
    "list_entries",
    "log",
    "ls_entries",
    "resolve",
    "retract",
    "schema",
    "scrub",
    "search",
    "show",
    "status",
    "sync",
    "to_json",
    "uninstall",
    "update_index",
    "write_entries",
]
