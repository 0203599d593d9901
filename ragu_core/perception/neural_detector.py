"""Finding named objects in an image through transformers: a zero-shot detector, which takes any
words (OWL-ViT, OWLv2, Grounding DINO), or one with a fixed list of classes (DETR)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError, unknown
from ragu_core.perception.models import Pretrained
from ragu_core.settings import PerceptionSettings

_EVERY_BOX = -1.0  # as a threshold


class NeuralDetector:
    """The network that `perception.detector` names."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._short_edge_px = settings.short_edge_px
        self._network = Pretrained(
            "detector",
            settings.detector,
            transformers.AutoModelForZeroShotObjectDetection,
            transformers.AutoModelForObjectDetection,
        )
        self._model, self._processor = self._network.model, self._network.processor
        self.takes_any_words = hasattr(self._processor, "tokenizer")
        labels = self._model.config.id2label.items()
        self._classes = {label.casefold(): index for index, label in labels if label != "N/A"}

    def check(self, name: str) -> None:
        # Dropping adjectives would pick the wrong one of two bowls without a word of warning.
        if not self.takes_any_words and name not in self._classes:
            problem = unknown(f"object for {self._network.name}:", name, self._classes)
            raise InputError(f"{problem} Or point at it, as in 'the thing at 412,230'")

    @torch.inference_mode()
    def propose(
        self, rgb: Pixels, names: Sequence[str], detail: float = 1.0
    ) -> tuple[Floats, Floats]:
        """Every box (B, 4) that the network puts forward, and its score for each name (B, N)."""
        with self._network.explaining():
            run = self._by_words if self.takes_any_words else self._by_class
            boxes, scores = run(np.array(rgb), names, detail)
        return boxes.cpu().numpy().clip(0, rgb.shape[1::-1] * 2), scores.cpu().numpy()

    def _size(self, detail: float) -> dict[str, Any]:
        """The processor's option for the resolution, unless the network has a fixed one."""
        if not self._network.image_processor.size.get("shortest_edge"):
            return {}
        edge_px = round(self._short_edge_px * detail)
        return {"size": {"shortest_edge": edge_px, "longest_edge": 2 * edge_px}}

    def _by_class(self, rgb: Pixels, names: Sequence[str], detail: float) -> tuple[Tensor, Tensor]:
        inputs = self._processor(images=rgb, return_tensors="pt", **self._size(detail))
        outputs = self._model(**inputs.to(self._model.device))
        boxes = transformers.image_transforms.center_to_corners_format(outputs.pred_boxes[0])
        scores = outputs.logits[0].softmax(-1)[:, [self._classes[name] for name in names]]
        return boxes.cpu() * torch.tensor(rgb.shape[1::-1] * 2), scores

    def _by_words(self, rgb: Pixels, names: Sequence[str], detail: float) -> tuple[Tensor, Tensor]:
        # A network that scores each token reads "banana. bowl."; the others read one caption each.
        by_token = hasattr(self._model.config, "max_text_len")
        captions = [f"a photo of a {name}" for name in names]
        inputs = self._processor(
            images=rgb,
            text=" ".join(f"{name}." for name in names) if by_token else [captions],
            truncation=True,
            return_tensors="pt",
            **self._size(detail),
        )
        outputs = self._model(**inputs.to(self._model.device))
        (found,) = self._processor.post_process_grounded_object_detection(
            outputs, threshold=_EVERY_BOX, target_sizes=[rgb.shape[:2]]
        )
        scores = outputs.logits[0].sigmoid()
        if by_token:
            scores = self._best_of_each_phrase(scores, inputs["input_ids"][0], len(names))
        return found["boxes"], scores

    def _best_of_each_phrase(self, scores: Tensor, tokens: Tensor, count: int) -> Tensor:
        is_stop = tokens == self._processor.tokenizer.convert_tokens_to_ids(".")
        phrase = torch.where(is_stop, -1, is_stop.cumsum(0))
        phrase[0] = -1  # the opening token
        scores = scores[:, : len(tokens)]
        return torch.stack([scores[:, phrase == at].amax(1) for at in range(count)], 1)
