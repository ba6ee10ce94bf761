"""The embedding model, loaded once in a process."""

import threading
import warnings
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from git_kyb.index.meaning.model_files import ModelChoice, ModelFiles, load_libraries, note_loaded

_CHUNK_CHARACTERS = 1200
MAX_CHUNKS = 64
_QUERIES_AT_ONCE, _REMEMBERED = 16, 4096
# Measured: a run costs as much as 6 tokens, and at 800 tokens attention costs as much as all the rest.
_TOKENS_A_RUN, _TOKENS_THAT_DOUBLE = 6, 800
# A model that knows only English spells this out letter by letter.
_PROBE = "сегодня хорошая погода для работы"
_loaded: dict[str, "Model"] = {}
_loading = threading.Lock()


class Model:
    """Turns text into vectors of one-byte integers.

    They are a quarter of the size of floats and sum exactly, so a score does not depend on what else was
    in the same multiplication.
    """

    def __init__(self, files: ModelFiles) -> None:
        self.identity = files.identity
        # A search asks for the vector of its query twice: for the entries, and for the sources.
        self.embed_query = lru_cache(_QUERIES_AT_ONCE)(self._embed_query)
        # Searches that lack vectors meet the same titles again and again, and all queries the same words.
        self.embed_title = lru_cache(_REMEMBERED)(self._embed_title)
        self.knows = lru_cache(_REMEMBERED)(self._knows)
        # The hints of a write compare its text several times, and it then needs a vector of its own.
        self._chunk_vector = lru_cache(_QUERIES_AT_ONCE)(self._embed_chunk)
        # More threads on one text mostly spin. Many texts are spread over the cores instead.
        self._embedding = open_embedding(files, threads=1)
        self.dimensions = len(self.embed_query("probe"))
        self._is_multilingual = self._embedding.token_count(_PROBE) <= len(_PROBE) // 2
        self._framing_tokens = self._embedding.token_count("")

    def effort(self, chunk: str) -> int:
        """The work of embedding one chunk, in tokens."""
        tokens = int(self._embedding.token_count(chunk))
        return _TOKENS_A_RUN + tokens + tokens * tokens // _TOKENS_THAT_DOUBLE

    def _knows(self, word: str) -> bool:
        """Whether the model reads a word as one token. A word split into fragments means little to it."""
        # No count tells for other scripts: a word of letters that the model lacks is one token too.
        if not word.isascii():
            return bool(self._is_multilingual)
        return bool(self._embedding.token_count(word) <= self._framing_tokens + 1)

    def _embed_query(self, query: str) -> NDArray[np.int8]:
        return _quantised(self._embedding.query_embed(query))[0]  # type: ignore[no-any-return]

    def _embed_title(self, title: str) -> NDArray[np.int8]:
        return self.embed_text(title)[0]  # type: ignore[no-any-return]

    def embed_text(self, text: str) -> NDArray[np.int8]:
        """The vectors of a text, a row for each chunk."""
        return np.concatenate([*map(self._chunk_vector, chunks(text))])

    def _embed_chunk(self, chunk: str) -> NDArray[np.int8]:
        # One at a time: in a batch, the quantized model's vectors change with their neighbours.
        return _quantised(self._embedding.passage_embed([chunk]))


def load_model(choice: ModelChoice) -> Model:
    files = choice.files()
    with _loading:
        if files.identity not in _loaded:
            load_libraries()
            choice.check_contents()
            try:
                model = Model(files)
            # onnxruntime and tokenizers raise bare exceptions for a garbled file.
            except Exception as error:
                raise choice.damaged("it does not load") from error
            _loaded.clear()
            _loaded[files.identity] = model
            note_loaded(choice)
        return _loaded[files.identity]


def chunks(text: str) -> list[str]:
    """Split a text into even parts, between words where possible, and put the title above each."""
    title, _, prose = text.partition("\n")
    prose = " ".join(prose.split())[: MAX_CHUNKS * _CHUNK_CHARACTERS]
    count = max(1, -(-len(prose) // _CHUNK_CHARACTERS))
    cuts = [len(prose) * part // count for part in range(1, count)]
    cuts = [0, *(prose.rfind(" ", cut - 40, cut) + 1 or cut for cut in cuts), len(prose)]
    return [f"{title}\n{prose[start:end]}".strip() for start, end in pairwise(cuts)]


def fastembed_description(name: str) -> dict[str, Any] | None:
    from fastembed import TextEmbedding

    return next(
        (row for row in TextEmbedding.list_supported_models() if row["model"].lower() == name.lower()), None
    )


def open_embedding(files: ModelFiles, threads: int | None = None) -> Any:
    import onnxruntime
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    onnxruntime.set_default_logger_severity(4)
    # For a program that imported onnxruntime before git_kyb, when the variable came too late.
    onnxruntime.disable_telemetry_events()
    name = files.name if fastembed_description(files.name) else f"kyb/{files.identity}"
    if not fastembed_description(name):
        TextEmbedding.add_custom_model(
            model=name,
            pooling=PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=name),
            dim=0,
            model_file=files.weights,
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return TextEmbedding(
            name,
            cache_dir=files.folder,
            specific_model_path=files.folder,
            local_files_only=True,
            threads=threads,
        )


def _quantised(vectors: Iterable[Any]) -> NDArray[np.int8]:
    rows = np.array(list(vectors), dtype=np.float64)
    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12)
    return np.rint(rows * (127 / largest)).astype(np.int8)  # type: ignore[no-any-return]
