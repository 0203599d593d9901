"""A simulated detector, for objects that DETR has no class for: the box round what a camera truly
sees of each, with the errors and misses that DETR makes on the banana and the bowl."""

from collections.abc import Mapping

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.camera import Detection

# As `python -m ragu_tools.eval.detector_errors` measures them.
MISS_SHARE = 0.005  # it missed none of 200 objects; one in 200 is assumed
EDGE_MEAN_PX, EDGE_SIGMA_PX = 3.6, 3.4


class SimulatedDetector:
    """Adds a detector's errors to true boxes. Each error lasts for the episode, since a real
    detector makes the same mistake on similar frames."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def detect(self, camera: str, true_boxes: Mapping[str, Floats | None]) -> dict[str, Detection]:
        """A miss, or an object out of sight, has a score of zero."""
        found = {}
        for name, box in true_boxes.items():
            rng = np.random.default_rng([self._seed, 4, *f"{camera} {name}".encode()])
            outward = rng.normal(EDGE_MEAN_PX, EDGE_SIGMA_PX, 4)
            if box is None or rng.random() < MISS_SHARE:
                found[name] = Detection(np.zeros(4), 0.0)
            else:
                found[name] = Detection(box + outward * [-1, -1, 1, 1], 1.0)
        return found
