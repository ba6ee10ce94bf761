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
from git_kyb.ops.results import Result, to_json
from git_kyb.ops.search import Hit, SearchResult, search
from git_kyb.ops.setup import Initialised, init
from git_kyb.ops.show import Shown, show
from git_kyb.ops.status import Status, status
from git_kyb.ops.transfer import Exported, Imported, Skipped, export_entries, import_entries, write_entries

__all__ = [
    "Conflict",
    "Diagnosis",
    "Difference",
    "Entry",
    "EntryFile",
    "EntryFiles",
    "Exported",
    "Hit",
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
    "Shown",
    "Skipped",
    "Status",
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
    "retract",
    "schema",
    "search",
    "show",
    "status",
    "to_json",
    "update_index",
    "write_entries",
]
