"""The detector that the settings name: a network, or the boxes that a simulated camera sends."""

from collections.abc import Sequence

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError
from ragu_core.perception.camera import Detection
from ragu_core.settings import PerceptionSettings

SIMULATED = "simulated"


class Detector:
    """Draws boxes round named objects."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._network = None
        if settings.detector != SIMULATED:
            # Imported late: it takes seconds.
            from ragu_core.perception.neural_detector import NeuralDetector

            self._network = NeuralDetector(settings)

    @property
    def is_simulated(self) -> bool:
        """If so, each frame brings its own detections."""
        return self._network is None

    @property
    def takes_any_words(self) -> bool:
        return bool(self._network and self._network.takes_any_words)

    def detect(self, rgb: Pixels, names: Sequence[str], detail: float = 1.0) -> list[Detection]:
        """The likeliest box for each name, however unlikely. `detail` scales the resolution."""
        boxes, scores = self.propose(rgb, names, detail)
        return [Detection(boxes[each.argmax()], float(each.max())) for each in scores.T]

    def propose(
        self, rgb: Pixels, names: Sequence[str], detail: float = 1.0
    ) -> tuple[Floats, Floats]:
        """Every box (B, 4) that the network puts forward, and its score for each name (B, N)."""
        for name in names:
            self.check(name)
        assert self._network
        return self._network.propose(rgb, names, detail)

    def check(self, name: str) -> None:
        """Raises InputError if the network could never find this."""
        if not self._network:
            raise InputError("perception.detector is simulated, and this camera is not")
        self._network.check(name)
