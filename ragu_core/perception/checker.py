"""The second opinion on a name: SigLIP, which puts pictures and words in one space."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np
import torch
import transformers

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.errors import RaguError
from ragu_core.files import cache_folder, replacing
from ragu_core.perception.cloud import box_of
from ragu_core.perception.models import Pretrained

_GREY = 128
_BORDER = 0.08
_TOKENS = 64  # as it was trained
_CAPTION = "a photo of a {}."


class Checker:
    """Gives unit vectors. The dot product of two says how well they match."""

    def __init__(self, name: str) -> None:
        self._network = Pretrained("checker", name, transformers.SiglipModel)
        self._model = self._network.model
        self.of_words = lru_cache(256)(self._of_words)

    @torch.inference_mode()
    def of_picture(self, rgb: Pixels) -> Floats:
        with self._network.explaining():
            inputs = self._network.image_processor(rgb, return_tensors="pt").to(self._model.device)
            return _unit(self._model.get_image_features(**inputs).pooler_output)

    @torch.inference_mode()
    def _of_words(self, words: str) -> Floats:
        with self._network.explaining():
            inputs = self._network.processor(
                text=[_CAPTION.format(words)],
                padding="max_length",
                max_length=_TOKENS,
                truncation=True,
                return_tensors="pt",
            )
            outputs = self._model.get_text_features(**inputs.to(self._model.device))
            return _unit(outputs.pooler_output)

    def of_vocabulary(self, names: Sequence[str]) -> Floats:
        """(N, D), kept on disk: a hundred names take a quarter of a minute."""
        # The first name's own vector tells one set of weights, and one device, from another.
        key = self.of_words(names[0]).tobytes() + "\n".join(names).encode()
        path = cache_folder() / f"names-{hashlib.sha256(key).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path))
        vectors = np.array([self._of_words(name) for name in names])
        with suppress(RaguError, OSError), replacing(path) as scratch:
            np.save(scratch, vectors)
        return vectors


def _unit(features: torch.Tensor) -> Floats:
    return torch.nn.functional.normalize(features[0], dim=0).cpu().numpy()


def cut_out(rgb: Pixels, mask: Mask) -> Pixels:
    """The masked object alone, on a grey square. The mask may be smaller than the picture."""
    grown = cv2.dilate(mask.astype(np.float32), np.ones((3, 3)))
    weights = np.asarray(cv2.resize(grown, rgb.shape[1::-1]), np.float32)
    box = box_of(weights > 0.5)
    border = _BORDER * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
    left, top, right, bottom = np.maximum(box + border, 0).astype(int)
    weights = weights[top:bottom, left:right, None]
    return on_a_square(rgb[top:bottom, left:right] * weights + _GREY * (1 - weights))


def on_a_square(picture: Pixels | Floats) -> Pixels:
    side = max(picture.shape[:2])
    square = np.full((side, side, 3), _GREY, np.uint8)
    top, left = ((side - length) // 2 for length in picture.shape[:2])
    square[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return square
