"""The perception and policy nodes, able to run an experiment too: added error, or a baseline."""

from ragu_nodes.perception import PerceptionNode
from ragu_nodes.policy import PolicyNode
from ragu_tools.eval.added_error import PerceptionWithError
from ragu_tools.eval.baselines import BASELINES


class ExperimentPerceptionNode(PerceptionNode):
    """The same as its base unless `sim.added_error_m` is set."""

    unit_type = PerceptionWithError


class ExperimentPolicyNode(PolicyNode):
    """The same as its base unless `guidance.baseline` is set."""

    baselines = BASELINES
