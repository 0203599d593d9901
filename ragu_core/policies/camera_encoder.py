"""A small conv net for one camera."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ragu_core.arrays import Pixels


def shrink(image: Pixels, size_px: int) -> Pixels:
    """An image as the network takes it, in training and in use."""
    return np.asarray(cv2.resize(image, (size_px, size_px), interpolation=cv2.INTER_AREA), np.uint8)


def _conv(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class CameraEncoder(nn.Module):
    """Spatial-softmax keypoints say where things are; a coarse map says how they lie."""

    features = 2 * 16 + 128
    grid: Tensor

    def __init__(self, image_px: int) -> None:
        super().__init__()
        stem = nn.Conv2d(3, 32, 4, stride=4, bias=False)
        self.fine = nn.Sequential(stem, nn.BatchNorm2d(32), nn.ReLU(inplace=True), _conv(32, 32, 1))
        self.heat = nn.Conv2d(32, 16, 1)
        self.coarse = nn.Sequential(_conv(32, 48, 2), _conv(48, 64, 2))
        self.mix = nn.Linear(64 * (image_px // 16) ** 2, 128)
        line = torch.linspace(-2, 2, image_px // 4)
        self.register_buffer("grid", torch.cartesian_prod(line, line), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        fine = self.fine(images.permute(0, 3, 1, 2) / 128 - 1)
        with torch.autocast(images.device.type, enabled=False):
            keypoints = self.heat(fine.float()).flatten(2).softmax(-1) @ self.grid
        coarse = self.mix(self.coarse(fine).permute(0, 2, 3, 1).flatten(1))
        return torch.cat([keypoints.flatten(1), coarse], dim=1)
