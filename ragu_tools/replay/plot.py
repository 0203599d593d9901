"""A replay drawn joint by joint."""

from pathlib import Path

from ragu_tools.pictures.figures import figure_in
from ragu_tools.replay.result import Replay


def save_plot(result: Replay, path: Path) -> None:
    names, seconds = result.robot.joint_names, (result.stamps_ns - result.stamps_ns[0]) * 1e-9
    rows, divergence = (len(names) + 1) // 2, result.divergence() if result.is_ours else None
    with figure_in(path, (11, 1 + 1.5 * rows)) as figure:
        panels = figure.subplots(rows, 2, sharex=True, squeeze=False).T.ravel()
        for at, (axes, name) in enumerate(zip(panels, names, strict=False)):
            axes.plot(seconds, result.recorded[:, at], "0.7", linewidth=3, label="recorded")
            axes.plot(seconds, result.commands[:, at], linewidth=1, label="recomputed")
            if divergence:
                axes.axvline(
                    divergence.after_s, color="tab:red", linestyle=":", label="first difference"
                )
            axes.set_title(name, fontsize=9, parse_math=False)
        panels[0].legend(fontsize=8)
        figure.supxlabel("seconds")
        figure.supylabel("rad; a gripper from 0 (closed) to 1")
