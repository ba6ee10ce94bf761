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
            names = _fetch(choice, folder)
            for record, measure in ((MANIFEST, os.path.getsize), (CHECKSUMS, checksum)):
                with open(os.path.join(folder, record), "w", encoding="utf-8") as file:
                    json.dump({name: measure(os.path.join(folder, name)) for name in names}, file)
            if wrong := choice._replace(folder=folder).wrong_file():
                raise ValueError(f"its {wrong} does not have the expected SHA-256")
            shutil.rmtree(os.path.join(folder, ".cache"), ignore_errors=True)
            shutil.rmtree(choice.folder, ignore_errors=True)
            _move_into_place(folder, choice.folder)
    # The hub's client raises whatever its HTTP library does, and none of it is fatal here.
    except Exception as error:
        from git_kyb.text.secrets import redact

        cause = redact(str(error)).strip().partition("\n")[0].partition(". ")[0][:160] or type(error).__name__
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


def _fetch(choice: ModelChoice, folder: str) -> list[str]:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    # A program that imported the client before git_kyb has had it read the environment already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    known: dict[str, Any] = fastembed_description(choice.name) or {}
    source = known["sources"]["hf"] if known else choice.name
    revision, token = _commit_and_token(source, choice.revision)

    def fetched(file: str) -> bool:
        try:
            hf_hub_download(source, file, revision=revision, token=token, local_dir=folder)
        except RemoteEntryNotFoundError:
            return False
        return True

    weights = next(filter(fetched, [known["model_file"]] if known else WEIGHT_FILES), None)
    needed = [*TOKENIZER_FILES, *known.get("additional_files", ())]
    if weights is None or not all(map(fetched, needed)):
        raise ValueError("it has no ONNX weights with a tokenizer")
    return [weights, *needed, *filter(fetched, _OPTIONAL_FILES)]


def _commit_and_token(source: str, revision: str | None) -> tuple[str | None, bool | None]:
    """The one commit that all files come from, and False unless the user's login is needed to read them."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    url, token = hf_hub_url(source, TOKENIZER_FILES[0], revision=revision), None
    try:
        found, token = get_hf_file_metadata(url, token=False), False
    except HfHubHTTPError as error:
        if error.response.status_code not in (401, 403, 404):
            raise
        found = get_hf_file_metadata(url)
    return revision or found.commit_hash, token
