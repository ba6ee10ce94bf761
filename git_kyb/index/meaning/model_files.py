"""Where the embedding model lies, and whether it is whole. Asking costs no heavy import."""

import json
import os
import re
import zlib
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository
from git_kyb.index.meaning import libraries

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MANIFEST = "kyb-manifest.json"
CHECKSUMS = "kyb-checksums.json"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_optimized.onnx", "model.onnx")
_OFF = ("", "none", "off", "false")
# Vectors are kept by the model's name and the sizes of its files, so another revision needs another name.
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_SHA256 = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
}


class ModelUnavailable(Exception):
    """Search must do without meaning; the message says why and what to do."""


class LibrariesBroken(ModelUnavailable):
    """The libraries that run the model are installed, but do not load."""


class ModelFiles(NamedTuple):
    name: str
    folder: str
    weights: str
    # Changes whenever the files do, and with it the vectors.
    identity: str


class ModelChoice(NamedTuple):
    """What `kyb.model` asks for: a name to download, or a folder of the user's."""

    name: str
    folder: str
    is_local: bool

    @property
    def awaits_download(self) -> bool:
        return not self.is_local and not os.path.isdir(self.folder)

    @property
    def revision(self) -> str | None:
        """The commit to download, if it is fixed."""
        return _DEFAULT_REVISION if self.name.lower() == DEFAULT_MODEL.lower() else None

    def files(self) -> ModelFiles:
        if not libraries.are_installed():
            raise ModelUnavailable(libraries.NOT_INSTALLED)
        try:
            sizes = self._own_files() if self.is_local else self._downloaded_files()
        except (OSError, ValueError, AttributeError):
            raise self.damaged("a file is missing") from None
        weights = next((name for name in sizes if name.endswith((".onnx", ".safetensors"))), "")
        return ModelFiles(self.name, self.folder, weights, digest(json.dumps([self.name, sizes]), 16))

    def check_contents(self) -> None:
        """Verify the checksums, since garbled weights load without complaint. Slow: it reads every file."""
        try:
            if name := self.wrong_file():
                raise self.damaged(f"{name} is garbled")
        except (OSError, ValueError, AttributeError):
            raise self.damaged("its checksums cannot be read") from None

    def wrong_file(self) -> str | None:
        """A file that differs from the fixed revision's or, with none fixed, from what was downloaded."""
        expected, measure = _DEFAULT_SHA256, _sha256
        if not self.revision:
            path = os.path.join(self.folder, CHECKSUMS)
            if self.is_local or not os.path.exists(path):
                return None
            with open(path, encoding="utf-8") as file:
                expected, measure = json.load(file), checksum
        wrong = (name for name, value in expected.items() if measure(f"{self.folder}/{name}") != value)
        return next(wrong, None)

    def damaged(self, cause: str) -> ModelUnavailable:
        cure = (
            "replace its files or change kyb.model" if self.is_local else "`git kyb index` downloads it again"
        )
        return ModelUnavailable(f"the model {self.name} is damaged ({cause}); {cure}")

    def _downloaded_files(self) -> dict[str, object]:
        if self.awaits_download:
            # It is not downloaded while the libraries fail, so then they are the cause.
            raise ModelUnavailable(
                last_load_failure()
                or f"the model {self.name} is not downloaded yet; `git kyb index` downloads it"
            )
        with open(os.path.join(self.folder, MANIFEST), encoding="utf-8") as file:
            sizes: dict[str, object] = json.load(file)
        for name, size in sizes.items():
            if os.path.getsize(os.path.join(self.folder, name)) != size:
                raise self.damaged(f"{name} has the wrong size")
        return sizes

    def _own_files(self) -> dict[str, object]:
        weights = [name for name in WEIGHT_FILES if os.path.isfile(os.path.join(self.folder, name))]
        if not weights:
            raise ModelUnavailable(
                f"kyb.model names {self.folder}, which holds no model.onnx; correct the setting"
            )
        found = {name: os.stat(os.path.join(self.folder, name)) for name in (weights[0], *TOKENIZER_FILES)}
        return {name: [status.st_size, status.st_mtime_ns] for name, status in found.items()}


_loaded: list[ModelChoice] = []


def checksum(path: str) -> str:
    total = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


def _sha256(path: str) -> str:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def user_cache_folder() -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "git-kyb")


def cache_folder() -> str:
    return os.environ.get("KYB_MODEL_CACHE") or os.path.join(user_cache_folder(), "models")


def note_loaded(choice: ModelChoice) -> None:
    _loaded[:] = [choice]


def is_loaded(choice: ModelChoice) -> bool:
    """Whether this process holds the model, so that using it costs no wait."""
    return choice in _loaded


def load_libraries() -> None:
    if failure := libraries.try_to_load(cache_folder()):
        raise (LibrariesBroken if libraries.are_installed() else ModelUnavailable)(failure)


def last_load_failure() -> str | None:
    return libraries.last_failure(cache_folder())


def chosen_model(repository: Repository) -> ModelChoice | None:
    """The model that `kyb.model` selects; None if the user has turned it off."""
    setting = repository.config.get("kyb.model")
    name = DEFAULT_MODEL if setting is None else setting.strip()
    if name.lower() in _OFF:
        return None
    path = os.path.join(repository.work_tree or repository.git_dir, os.path.expanduser(name))
    # A checkout that happens to hold a folder named like the default must not stand in for it.
    if name.startswith(("/", ".", "~")) or (setting and os.path.isdir(path)):
        return ModelChoice(os.path.normpath(path), os.path.normpath(path), is_local=True)
    return ModelChoice(name, os.path.join(cache_folder(), re.sub(r"[^\w.-]", "--", name)), is_local=False)
