"""The processors that LeRobot runs round the ragu policy."""

from typing import Any

from lerobot.processor import (
    PolicyProcessorPipeline,
    policy_action_to_transition,
    transition_to_policy_action,
)


def make_ragu_pre_post_processors(config: Any, dataset_stats: Any = None) -> tuple[Any, Any]:
    """Both do nothing. ragu needs real units, and runs the wrapped checkpoint's own processors."""
    after = PolicyProcessorPipeline(
        steps=[], to_transition=policy_action_to_transition, to_output=transition_to_policy_action
    )
    return PolicyProcessorPipeline(steps=[]), after
