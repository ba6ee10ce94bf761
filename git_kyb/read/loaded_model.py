"""The embedding model, for a comparison that may use it only if that costs little."""

import sys
from typing import TYPE_CHECKING

from git_kyb.index.meaning.model_files import ModelUnavailable, chosen_model
from git_kyb.memory.memory import Memory

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model


def available_model(memory: Memory, quick: bool = False) -> "Model | None":
    """The model, or None if it is off or unavailable. With `quick`, None too unless fastembed is imported."""
    choice = chosen_model(memory.repository)
    if choice is None or (quick and "fastembed" not in sys.modules):
        return None
    from git_kyb.index.meaning.model import load_model

    try:
        return load_model(choice)
    except ModelUnavailable:
        return None
