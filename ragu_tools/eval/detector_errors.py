"""Measures DETR's misses and the errors of its boxes, which the simulated detector copies:
`python -m ragu_tools.eval.detector_errors`."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.detector import Detector
from ragu_core.perception.lifting import levelled, solids
from ragu_core.perception.masking import paint_out, robot_mask
from ragu_core.perception.search import search
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.configuration import configure
from ragu_sim.tasks.catalogue import TASKS

_SEEDS = range(500_000, 500_100)
_WRONG_PX = 25


def edge_errors() -> Floats:
    """(objects, 4) how far outside the true box each edge of DETR's lies, after close-ups if it
    needs them. NaN for an object that is missed or mistaken."""
    settings = configure({})
    task, detector = TASKS[settings.sim.scene](), Detector(settings.perception)
    kinematics, least, errors = Kinematics(task.world.robot), settings.perception.min_score, []
    with task.world as world:
        for seed in _SEEDS:
            task.reset(seed, ("camera", "none")[seed % 2])
            frame = task.rgbd("external")
            points = frame.calibration.unproject(frame.depth_m)  # type: ignore[arg-type]
            points[on_robot := robot_mask(points, kinematics.capsules(world.joints))] = np.nan
            standing, rgb = solids(levelled(points, 0.0), 0.0), paint_out(frame.rgb, on_robot)
            found = search(detector, rgb, standing, list(task.labels), least)
            for name, box in world.cameras.true_boxes("external", task.labels).items():
                error: Floats = np.full(4, np.nan)
                if name in found and found[name].score >= least and box is not None:
                    error = (found[name].box - box) * [-1, -1, 1, 1]
                errors.append(error if np.abs(error).max() < _WRONG_PX else error * np.nan)
    return np.array(errors)


if __name__ == "__main__":
    edges = edge_errors()
    print(f"missed {np.isnan(edges[:, 0]).sum()} of {len(edges)} objects")
    print(f"edges: mean {np.nanmean(edges):.1f} px, deviation {np.nanstd(edges):.1f} px")
