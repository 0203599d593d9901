"""Finding named objects in an image, with a closed-set detector from transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import RaguError, one_line, unknown


@dataclass(frozen=True)
class Detection:
    box: Floats
    """(4,) left, top, right and bottom, in pixels."""
    score: float


class Detector:
    def __init__(self, name_or_folder: str, short_edge_px: int) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name_or_folder
        self._short_edge_px = short_edge_px
        self._processor = self._load(transformers.AutoImageProcessor)
        model = self._load(transformers.AutoModelForObjectDetection, use_safetensors=True)
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        labels = self._model.config.id2label.items()
        self._classes = {label.casefold(): index for index, label in labels if label != "N/A"}

    @torch.inference_mode()
    def detect(self, rgb: Pixels, names: Sequence[str], detail: float = 1.0) -> list[Detection]:
        """The likeliest box for each name, however unlikely. `detail` scales the resolution."""
        classes = [self._class_of(name) for name in names]
        edge_px = round(self._short_edge_px * detail)
        size = {"shortest_edge": edge_px, "longest_edge": 2 * edge_px}
        inputs = self._processor(images=np.ascontiguousarray(rgb), size=size, return_tensors="pt")
        outputs = self._model(**inputs.to(self._model.device))
        scores, best = outputs.logits[0].softmax(-1)[:, classes].max(0)
        centres, sizes = outputs.pred_boxes[0, best].cpu().split(2, dim=1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1).numpy()
        boxes = corners * (rgb.shape[1::-1] * 2)
        return [Detection(box, score) for box, score in zip(boxes, scores.tolist(), strict=True)]

    def _class_of(self, name: str) -> int:
        # Dropping adjectives would pick the wrong one of two bowls without a word of warning.
        if name not in self._classes:
            raise unknown(f"object for {self._name}:", name, self._classes)
        return self._classes[name]

    def _load(self, auto: Any, **options: bool) -> Any:
        # The cache first, so that a robot with no network starts at once.
        for local_files_only in (True, False):
            try:
                return auto.from_pretrained(
                    self._name, local_files_only=local_files_only, **options
                )
            except (OSError, ValueError) as error:
                cause = one_line(error)
        raise RaguError(f"cannot load the detector {self._name}: {cause}")
