"""Episodes side by side, from where the operator stands, with the candidate paths drawn in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import imageio.v3 as imageio
import mujoco
import numpy as np
from PIL import Image
from tqdm import trange

from ragu_core.arrays import Floats, Pixels
from ragu_sim.tasks.task import Task

if TYPE_CHECKING:  # it imports ROS
    from ragu_tools.pictures.footage import Moment

CHOSEN_RGB = (40, 230, 120)
OTHERS_RGB = (90, 160, 255)
_SIZE = (640, 480)
_INSET = 4
_FPS = 10
_LINGER_FRAMES = 15
_GIF_WIDTH = 768


@dataclass(frozen=True)
class Take:
    """One recorded run, with its title and its outcome."""

    title: str
    outcome: str
    moments: list["Moment"]


def write_video(path: Path, task: Task, takes: Sequence[Take]) -> None:
    """`task` has been reset as the takes were, so that its cameras stand where theirs did."""
    is_gif = path.suffix.lower() == ".gif"
    latest: list[Pixels] = [np.empty(0, np.uint8)] * len(takes)
    frames = []
    length = max(len(take.moments) for take in takes) + _LINGER_FRAMES
    for index in trange(0, length, 2 if is_gif else 1, desc="drawing", unit="frame", mininterval=1):
        for at, take in enumerate(takes):
            if index < len(take.moments) + 2:
                latest[at] = _draw(task, take, index)
        frames.append(np.hstack(latest))
    if not is_gif:
        imageio.imwrite(path, frames, plugin="FFMPEG", fps=_FPS)
        return
    size = (_GIF_WIDTH, _GIF_WIDTH * _SIZE[1] // (_SIZE[0] * len(takes)))
    small = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]
    # One palette for all, so that only what moves is stored.
    palette = Image.fromarray(np.vstack(small[::8])).quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in small
    )
    first.save(path, save_all=True, append_images=rest, duration=1000 // _FPS, loop=0)


def picture(task: Task, candidates: Floats | None, chosen: int, size: tuple[int, int]) -> Pixels:
    """The scene as it stands, with paths (K, phases, P, 3), and the policy's view in a corner."""
    cameras = task.world.cameras
    image = cameras.rgb("operator", size)
    if candidates is not None:
        pixels = cameras.true_calibration("operator", size).project(candidates)
        lines = list(
            pixels.reshape(len(pixels), np.prod(pixels.shape[1:3]), 2).round().astype(np.int32)
        )
        cv2.polylines(image, lines, False, OTHERS_RGB, 1, cv2.LINE_AA)
        if 0 <= chosen < len(lines):
            cv2.polylines(image, [lines[chosen]], False, CHOSEN_RGB, size[0] // 200, cv2.LINE_AA)
    width, height = size[0] // _INSET, size[1] // _INSET
    image[-height:, -width:] = cameras.rgb(task.cameras[0], (width, height))
    cv2.rectangle(image, (size[0] - width, size[1] - height), size, (255, 255, 255), 1)
    return image


def _draw(task: Task, take: Take, index: int) -> Pixels:
    world, moment = task.world, take.moments[min(index, len(take.moments) - 1)]
    world.data.qpos = moment.qpos
    mujoco.mj_forward(world.model, world.data)
    image = picture(task, moment.candidates, moment.chosen, _SIZE)
    width, height = _SIZE[0] // _INSET, _SIZE[1] // _INSET
    _label(image, "the moved camera", (_SIZE[0] - width + 2, _SIZE[1] - height - 8), 0.49)
    _label(image, take.title, (14, 36), 0.95)
    _label(
        image,
        take.outcome if index >= len(take.moments) else f"{index / _FPS:.0f} s",
        (14, 72),
        0.8,
    )
    return image


def _label(image: Pixels, text: str, corner: tuple[int, int], size: float) -> None:
    # Outlined, since the arm is white too.
    for grey, thickness in ((30, 4), (255, 1)):
        font = cv2.FONT_HERSHEY_DUPLEX
        cv2.putText(image, text, corner, font, size, (grey,) * 3, thickness, cv2.LINE_AA)
