"""`uninstall`: taking the hooks and settings out."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass

from git_kyb.capture import hook_install
from git_kyb.capture.makers import MAKERS
from git_kyb.capture.progress import SEEN
from git_kyb.capture.skip_log import SKIP_LOG
from git_kyb.errors import KybError
from git_kyb.git.config_changes import OwnSettings
from git_kyb.git.locks import locked
from git_kyb.git.refs import set_ref
from git_kyb.memory.memory import REPO, Memory
from git_kyb.ops.decorator import operation
from git_kyb.registry.results import Result
from git_kyb.sources.threads.local_copy import FOLDER as THREADS_FOLDER
from git_kyb.store import binding
from git_kyb.store.notes import NOTES_REF
from git_kyb.store.sync.merge_fetched import take_in_fetched
from git_kyb.write.merge_review import JUDGED

# Local state that is of no use without the hooks. The memory, private entries and drafts stay.
_DISPOSABLE = (
    "index",
    THREADS_FOLDER,
    "queue",
    "queue.taken",
    "worker",
    "mailbox",
    "sessions",
    "last-failure",
    SEEN,
    MAKERS,
    JUDGED,
    SKIP_LOG,
)


@dataclass
class Uninstalled(Result):
    branch: str
    # What could not be taken out without losing someone's work.
    left: list[str]


@operation
def uninstall(memory: Memory) -> Uninstalled:
    """Remove the hooks, the settings, the index and any downloaded threads. The memory stays.

    Example:
        git kyb uninstall
    """
    repository, store = memory.repository, memory.stores[REPO]
    if not os.path.isdir(repository.state_path()):
        return Uninstalled(store.branch, hook_install.uninstall(repository))
    with locked(repository, "setup"):
        # What was only fetched would be out of sight once its remote is forgotten.
        with suppress(KybError), store.writing():
            take_in_fetched(store)
        OwnSettings(repository).take_back()
        set_ref(repository, NOTES_REF, None)
        left = hook_install.uninstall(repository)
        if repository.config.get(binding.SETTING):
            repository.git("config", "--local", "--unset-all", binding.SETTING, check=False)
        for name in (binding.MARKER, *_DISPOSABLE):
            shutil.rmtree(repository.state_path(name), ignore_errors=True)
            repository.write_state(name, None)
    return Uninstalled(store.branch, left)
