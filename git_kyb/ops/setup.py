"""Setting a repository up."""

from dataclasses import dataclass
from typing import Annotated

from git_kyb.ops.indexing import IndexState, index_state, update_index
from git_kyb.ops.memory import REPO, Memory
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.write_path import write


@dataclass
class Initialised(IndexState):
    branch: str
    # False where the branch was there already.
    created: bool


@operation
def init(
    memory: Memory,
    *,
    no_model: Annotated[bool, Arg("Do not download the model or make vectors now.")] = False,
) -> Initialised:
    """Make the memory branch, download the model (21 MiB, once a machine) and build the index.

    It is safe to repeat. The work tree, git's index and HEAD are not touched.

    Example:
        git kyb init
    """
    _, version = write(memory, REPO, "init", lambda draft: None, create=True)
    state = index_state(memory) if no_model else update_index(memory)
    return Initialised(**vars(state), branch=memory.stores[REPO].branch, created=version is not None)
