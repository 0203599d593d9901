"""Finding named objects in an image through transformers: Grounding DINO, which takes any words,
or a detector with a fixed list of classes, such as DETR."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError, RaguError, one_line, unknown
from ragu_core.perception.camera import Detection
from ragu_core.settings import PerceptionSettings


class NeuralDetector:
    def __init__(self, settings: PerceptionSettings) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name, self._short_edge_px = settings.detector, settings.short_edge_px
        self._images = self._load(transformers.AutoImageProcessor)
        self._tokenizer, kind = None, transformers.AutoModelForObjectDetection
        if "grounding-dino" in self._load(transformers.AutoConfig).model_type:
            self._tokenizer = self._load(transformers.AutoTokenizer)
            kind = transformers.AutoModelForZeroShotObjectDetection
        model = self._load(kind, use_safetensors=True)
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    @torch.inference_mode()
    def detect(self, rgb: Pixels, names: Sequence[str], detail: float = 1.0) -> list[Detection]:
        """The likeliest box for each name, however unlikely. `detail` scales the resolution."""
        edge_px = round(self._short_edge_px * detail)
        size = {"shortest_edge": edge_px, "longest_edge": 2 * edge_px}
        image = self._images(images=np.array(rgb), size=size, return_tensors="pt").to(
            self._model.device
        )
        by_query, outputs = (self._by_words if self._tokenizer else self._by_class)(image, names)
        scores, best = by_query.max(0)
        centres, sizes = outputs.pred_boxes[0, best].cpu().split(2, dim=1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1).numpy()
        boxes = corners * (rgb.shape[1::-1] * 2)
        return [Detection(box, score) for box, score in zip(boxes, scores.tolist(), strict=True)]

    def _by_class(self, image: Any, names: Sequence[str]) -> tuple[Tensor, Any]:
        labels = self._model.config.id2label.items()
        classes = {label.casefold(): index for index, label in labels if label != "N/A"}
        for name in names:
            # Dropping adjectives would pick the wrong one of two bowls without a word of warning.
            if name not in classes:
                problem = unknown(f"object for {self._name}:", name, classes)
                raise InputError(f"{problem} Or point at it, as in 'the thing at 412,230'")
        outputs = self._model(**image)
        return outputs.logits[0].softmax(-1)[:, [classes[name] for name in names]], outputs

    def _by_words(self, image: Any, names: Sequence[str]) -> tuple[Tensor, Any]:
        """Each box is scored against every token of "banana. bowl."; a name takes its best."""
        assert self._tokenizer
        text = self._tokenizer(" ".join(f"{name}." for name in names), return_tensors="pt")
        outputs = self._model(**image, **text.to(self._model.device))
        tokens = text["input_ids"][0]
        is_stop = tokens == self._tokenizer.convert_tokens_to_ids(".")
        phrase = torch.where(is_stop, -1, is_stop.cumsum(0))
        phrase[0] = -1  # the opening token
        scores = outputs.logits[0, :, : len(tokens)].sigmoid()
        return torch.stack(
            [scores[:, phrase == at].amax(1) for at in range(len(names))], 1
        ), outputs

    def _load(self, auto: Any, **options: bool) -> Any:
        # The cache first, so that a robot with no network starts at once.
        for cached in (True, False):
            try:
                return auto.from_pretrained(self._name, local_files_only=cached, **options)
            except (OSError, ValueError) as error:
                cause = one_line(error)
        raise RaguError(f"cannot load the detector {self._name}: {cause}")
