"""The Franka, with a camera that shows one stored RGB-D frame.

The frame's folder has color.jpg, depth.png in millimetres, and frame.json with `K` and `joints`.
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from stand_ins.franka import Franka


class Photo(Franka):
    def __init__(self, folder):
        described = json.loads(Path(folder, "frame.json").read_text())
        super().__init__(joints=np.array(described["joints"]))
        rgb, depth = (Image.open(Path(folder, name)) for name in ("color.jpg", "depth.png"))
        self._frame = np.array(rgb), np.array(depth, np.uint16), described["K"]

    def publish_images(self):
        self.publish_frame(*self._frame)

    def publish_depth(self):
        """It goes with each image."""
