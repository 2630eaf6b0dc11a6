"""Downloads the embedding model, finds it again offline, and runs it."""

import functools
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from librarian.digest import digest_files
from librarian.errors import LibrarianError
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Home, Repository
from librarian.store.vectors import VectorSpace

TEXT_TOKENS = 64  # Time grows with length, and a name with the first sentence of its doc fits.
QUERY_TOKENS = 256  # The default model was trained on no more.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_PROBE_SECONDS = 3


class ModelUnavailable(LibrarianError):
    pass


@dataclass(frozen=True)
class Model:
    name: str
    weights: str
    tokenizer: str
    digest: str
    dimensions: int


class Embedder:
    def __init__(self, weights: str, tokenizer: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._tokenizer = _without_padding(Tokenizer.from_file(tokenizer))
        except Exception as error:  # Neither library's errors share a narrower class.
            raise ModelUnavailable(f"the embedding model at {weights} cannot be loaded: {error}") from error
        self._inputs = [item.name for item in self._session.get_inputs()]

    def embed(self, text: str, tokens: int = TEXT_TOKENS) -> list[float]:
        import numpy

        encoded = self._tokenizer.encode(text)
        known = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        # The last token marks the end, and stays.
        inputs = {
            name: numpy.array([[*known[name][:-1][: tokens - 1], known[name][-1]]], numpy.int64)
            for name in self._inputs
        }
        output = self._session.run(None, inputs)[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return list(map(float, vector / (numpy.linalg.norm(vector) or 1)))

    def embed_all(self, texts: Sequence[str], tokens: int = TEXT_TOKENS) -> list[list[float]]:
        """One at a time on each core. A quantized model scales by batch, so batching would change the vectors."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self.embed, texts, [tokens] * len(texts)))


@functools.lru_cache(maxsize=1)
def kept_embedder(model: Model) -> Embedder:
    """For a process that answers many queries."""
    return Embedder(model.weights, model.tokenizer)


def _without_padding(tokenizer: Any) -> Any:
    """The `rerank` extra holds tokenizers below version 1, which has another interface."""
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def known_model(home: Home) -> Model | None:
    """The configured model, if it has been fetched."""
    stored = _stored_models(home).get(home.settings.vectors.model)
    return Model(**stored) if stored else None


def vector_space(repository: Repository) -> VectorSpace | None:
    model = known_model(repository.home) if repository.wants_vectors else None
    return VectorSpace(repository, model.digest, model.dimensions) if model else None


def fetch_model(home: Home) -> Model:
    """From a folder, or from Hugging Face's cache, or else from Hugging Face."""
    name = home.settings.vectors.model
    folder = home.path / Path(name).expanduser()
    weights, tokenizer = _in_folder(folder) if folder.is_dir() else _from_hub(name)
    found = digest_files([weights, tokenizer])
    model = known_model(home)
    if not model or (model.digest, model.weights) != (found, str(weights)):
        dimensions = len(Embedder(str(weights), str(tokenizer)).embed("a"))
        model = Model(name, str(weights), str(tokenizer), found, dimensions)
        with exclusive_lock(home.path / "models.lock"):
            write_atomically(home.path / "models.json", json.dumps(_stored_models(home) | {name: asdict(model)}))
    return model


def _stored_models(home: Home) -> dict[str, Any]:
    try:
        return dict(json.loads((home.path / "models.json").read_bytes()))
    except (FileNotFoundError, ValueError):  # It is written again when the model is next fetched.
        return {}


def _in_folder(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise ModelUnavailable(f"{folder} needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
    return weights, folder / _TOKENIZER


def _from_hub(name: str) -> tuple[Path, Path]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in (_TOKENIZER, *_WEIGHTS)]
        if isinstance(cached[0], str) and (weights := next((p for p in cached[1:] if isinstance(p, str)), None)):
            return Path(weights), Path(cached[0])
        if not constants.HF_HUB_OFFLINE:
            _probe(constants.ENDPOINT)
        tokenizer = Path(hf_hub_download(name, _TOKENIZER))
        for file in _WEIGHTS:
            try:
                return Path(hf_hub_download(name, file)), tokenizer
            except errors.EntryNotFoundError:
                continue
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(f"the embedding model {name} could not be downloaded: {cause}") from error
    raise ModelUnavailable(f"the embedding model {name} has none of {', '.join(_WEIGHTS)}")


def _probe(endpoint: str) -> None:
    """With no network the hub's client retries for a long while. Any answer at all shows that there is one."""
    import urllib.error
    import urllib.request

    try:
        urllib.request.urlopen(urllib.request.Request(endpoint, method="HEAD"), timeout=_PROBE_SECONDS).close()
    except urllib.error.HTTPError as error:
        error.close()
