"""Outlining an object with SAM 2, from a box round it or a point on it."""

from typing import Any

import cv2
import numpy as np
import torch
import transformers

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.perception.models import Pretrained

SIZE_PX = 672
"""The side of the square that the network sees. It was trained at 1024, which takes three times
as long. A multiple of 224 fills its attention windows exactly."""


class Segmenter:
    """`encode` a picture once; each outline after that is quick."""

    def __init__(self, name: str) -> None:
        self._network = Pretrained("segmenter", name, transformers.Sam2Model)
        self._model = self._network.model
        self._model.backbone_feature_sizes = [[SIZE_PX // stride] * 2 for stride in (4, 8, 16)]
        self._model.prompt_encoder.image_embedding_size = (SIZE_PX // 16,) * 2
        self._model.prompt_encoder.input_image_size = SIZE_PX

    @torch.inference_mode()
    def encode(self, rgb: Pixels) -> Any:
        with self._network.explaining():
            size = {"height": SIZE_PX, "width": SIZE_PX}
            images = self._network.image_processor(np.array(rgb), size=size, return_tensors="pt")
            return self._model.get_image_embeddings(images["pixel_values"].to(self._model.device))

    @torch.inference_mode()
    def outline(self, encoded: Any, prompt: Floats, shape: tuple[int, ...]) -> tuple[Mask, Floats]:
        """Three masks (3, H, W) of that shape, and how good the network thinks each is, 0 to 1.

        `prompt` is a pixel (2,) or a box (4,) of a picture of that shape.
        """
        corners = prompt.reshape(-1, 2) * SIZE_PX / np.array(shape[1::-1])
        given = torch.tensor(corners, dtype=torch.float32, device=self._model.device)
        inputs = {"input_points": given[None, None]}
        if len(corners) == 2:
            inputs = {"input_boxes": given.reshape(1, 1, 4)}
        with self._network.explaining():
            outputs = self._model(image_embeddings=encoded, **inputs)
        logits = outputs.pred_masks[0, 0].cpu().numpy()
        masks = np.array([cv2.resize(each, shape[1::-1]) > 0 for each in logits])
        return masks, outputs.iou_scores[0, 0].cpu().numpy()
