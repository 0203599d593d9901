"""The methods that ragu is compared with. `guidance.baseline` names one."""

from ragu_tools.eval.baselines.gradient import Attract, RaguPaper
from ragu_tools.eval.baselines.replay import Replay

BASELINES = {"ragu-paper": RaguPaper, "attract": Attract, "replay": Replay}
