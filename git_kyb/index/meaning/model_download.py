"""Downloading the embedding model, which only `init` and `index` do."""

import json
import logging
import os
import shutil
import tempfile
from typing import Any

from git_kyb.index.meaning.model import fastembed_description
from git_kyb.index.meaning.model_files import (
    CHECKSUMS,
    MANIFEST,
    TOKENIZER_FILES,
    WEIGHT_FILES,
    ModelChoice,
    ModelUnavailable,
    cache_folder,
    checksum,
)

_OPTIONAL_FILES = ("config.json", "special_tokens_map.json")


def download(choice: ModelChoice) -> None:
    """Download the model, into a scratch folder first so that nobody sees half of it."""
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    try:
        os.makedirs(cache_folder(), exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=cache_folder()) as scratch:
            folder = os.path.join(scratch, "model")
            names = _fetch(choice.name, folder)
            for record, measure in ((MANIFEST, os.path.getsize), (CHECKSUMS, checksum)):
                with open(os.path.join(folder, record), "w", encoding="utf-8") as file:
                    json.dump({name: measure(os.path.join(folder, name)) for name in names}, file)
            shutil.rmtree(os.path.join(folder, ".cache"), ignore_errors=True)
            shutil.rmtree(choice.folder, ignore_errors=True)
            _move_into_place(folder, choice.folder)
    # The hub's client raises whatever its HTTP library does, and none of it is fatal here.
    except Exception as error:
        from git_kyb.entry.secrets import redact

        cause = redact(str(error).strip().partition("\n")[0].partition(". ")[0][:160]) or type(error).__name__
        raise ModelUnavailable(
            f"the model {choice.name} could not be downloaded ({cause}); "
            "try `git kyb index` later, or set kyb.model to a local folder"
        ) from error


def _move_into_place(folder: str, target: str) -> None:
    try:
        os.rename(folder, target)
    except OSError:
        # Another process that was downloading the same model got there first.
        if not os.path.exists(os.path.join(target, MANIFEST)):
            raise


def _fetch(name: str, folder: str) -> list[str]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    known: dict[str, Any] = fastembed_description(name) or {}
    source = known["sources"]["hf"] if known else name

    def fetched(file: str) -> bool:
        try:
            hf_hub_download(source, file, local_dir=folder)
        except RemoteEntryNotFoundError:
            return False
        return True

    weights = next(filter(fetched, [known["model_file"]] if known else WEIGHT_FILES), None)
    needed = [*TOKENIZER_FILES, *known.get("additional_files", ())]
    if weights is None or not all(map(fetched, needed)):
        raise ValueError("it has no ONNX weights with a tokenizer")
    return [weights, *needed, *filter(fetched, _OPTIONAL_FILES)]
