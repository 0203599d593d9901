"""Train the tiny SmolVLA of docs/results.md on the Franka expert's frames.

.venv/bin/python test/train_tiny_smolvla.py FOLDER
"""

import sys
from functools import partial
from pathlib import Path

import torch

from ragu_core.policies.flow_network import FlowShape
from ragu_core.robot.description import load_robot
from ragu_core.training import fit, shuffled_batches
from ragu_sim.policies.flow_training import join_frames
from ragu_sim.policies.pushed_frames import pushed_frames
from ragu_sim.tasks.catalogue import on_task
from ragu_tools.eval.workers import map_seeds

EPISODES, STEPS, BATCH = 1000, 5000, 64


def main(folder):
    import tiny_models

    robot, cameras = load_robot("franka"), tiny_models.CAMERAS
    shape = FlowShape(
        robot=robot.name, joint_names=robot.joint_names, cameras=cameras, period_s=robot.period_s
    )
    worker = partial(on_task, "franka/banana-in-bowl", partial(pushed_frames, shape=shape))
    frames = join_frames(map_seeds(worker, range(EPISODES), "demonstrating"))
    images, joints = (
        torch.from_numpy(frames.images),
        torch.tensor(frames.joints, dtype=torch.float32),
    )
    actions = torch.tensor(
        frames.chunks - ~robot.is_gripper * frames.joints[:, None], dtype=torch.float32
    )

    options = tiny_models.smolvla_options(folder.resolve() / "vlm", width=64, layers=2)
    policy = tiny_models.build("smolvla", folder, None, 8, max_action_dim=8, **options).float()
    before, _ = tiny_models.save(policy, folder, joints, actions.flatten(0, 1))
    batches = shuffled_batches(len(joints), BATCH)

    def loss(_):
        chosen = next(batches)
        batch = {
            f"observation.images.{c}": images[chosen, at].permute(0, 3, 1, 2) / 255
            for at, c in enumerate(cameras)
        }
        batch |= {"observation.state": joints[chosen], "action": actions[chosen]}
        return policy(before({**batch, "task": ["put the banana in the bowl"] * BATCH}))[0]

    fit(policy, loss, STEPS, mixed_precision=False)
    policy.save_pretrained(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
