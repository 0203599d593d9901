"""Loading pretrained models through transformers, from a folder or by their hub name."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers

from ragu_core.errors import RaguError, one_line

_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


class Pretrained:
    """A model and its processor. `what` is its job, for the error if it cannot be loaded."""

    def __init__(self, what: str, name: str, *kinds: Any) -> None:
        """`kinds` are transformers' model classes. The first that fits is used."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name, self._what = name, what
        with self.explaining("load"):
            self.model, self.processor = _load(name, kinds)
        self.image_processor = getattr(self.processor, "image_processor", self.processor)

    @contextmanager
    def explaining(self, verb: str = "run") -> Iterator[None]:
        """Whatever the libraries raise inside the block becomes one line that names the model."""
        try:
            yield
        except RaguError:
            raise
        except Exception as error:  # the hub, the tokenizers and torch each have their own
            cause = one_line(error)
            raise RaguError(f"cannot {verb} the {self._what} {self.name}: {cause}") from error


@cache
def _load(name: str, kinds: tuple[Any, ...]) -> tuple[Any, Any]:
    if (folder := Path(name).expanduser()).is_dir():
        return _from_folder(str(folder), kinds)
    # The cache comes first, so that a robot with no network starts at once. It may hold only
    # some of the files, and then the rest are fetched.
    with suppress(Exception):
        cached = huggingface_hub.snapshot_download(
            name, allow_patterns=_FILES, local_files_only=True
        )
        return _from_folder(cached, kinds)
    return _from_folder(huggingface_hub.snapshot_download(name, allow_patterns=_FILES), kinds)


def _from_folder(folder: str, kinds: tuple[Any, ...]) -> tuple[Any, Any]:
    config = transformers.AutoConfig.from_pretrained(folder)
    fitting = [kind for kind in kinds if _fits(config, kind)]
    if not fitting:
        raise ValueError(f"it is a {config.model_type} model, which does another job")
    takes_words = hasattr(config, "text_config")
    kind = transformers.AutoProcessor if takes_words else transformers.AutoImageProcessor
    processor = kind.from_pretrained(folder)
    # With its vocabulary missing, a tokenizer loads all the same, and knows no word.
    tokenizer = getattr(processor, "tokenizer", None)
    if tokenizer is not None and len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer's vocabulary is missing")
    model = fitting[0].from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
    return model.to("cuda" if torch.cuda.is_available() else "cpu").eval(), processor


def _fits(config: Any, kind: Any) -> bool:
    if hasattr(kind, "_model_mapping"):  # an `AutoModel...` class
        return type(config) in kind._model_mapping
    return bool(config.model_type.startswith(kind.config_class.model_type))
