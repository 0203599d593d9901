"""Every setting, declared once. The ROS parameters, the checks and docs/settings.md follow."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import Field
from pydantic.fields import FieldInfo

from ragu_core.errors import InputError, unknown
from ragu_core.schema import Record, checked


def _setting(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    return Field(default, description=help, ge=low, le=high)


class PolicySettings(Record):
    checkpoint: str = _setting(
        "", "A LeRobot folder or hub name, a ragu file, `bundled:NAME` or `openpi:CONFIG:FOLDER`."
    )
    server: str = _setting("", "Ask this server, such as `ws://127.0.0.1:8000`, for the chunks.")
    server_timeout_s: float = _setting(2.0, "A slower answer counts as a dropped link.", 0.05, 60)
    cameras: str = _setting("", "The policy's images as `key=camera,...`, where the names differ.")
    actions: Literal["absolute", "relative", "droid-velocity"] = _setting(
        "absolute", "What its arm actions are, once its own post-processing is done."
    )
    tracking_gain: float = _setting(0.2, "Share of a DROID action covered in a tick.", 0.01, 1)
    gripper: Literal["open-high", "open-low"] = _setting(
        "open-high", "Whether its gripper is open at 1 (ACT) or at 0 (DROID)."
    )
    rate_hz: float = _setting(0.0, "The rate of its rows. 0 means the robot's.", 0, 200)
    replan_s: float = _setting(0.3, "Time between chunks.", 0.02, 10)
    ensemble: bool = _setting(False, "Average overlapping chunks, as ACT's temporal ensembling.")
    ensemble_decay: float = _setting(0.01, "Above 0 favours older chunks; below, newer.", -1, 1)
    image_timeout_s: float = _setting(0.5, "Nothing is planned from an older image.", 0.02, 5)

    def period_s(self, robot_period_s: float) -> float:
        return 1 / self.rate_hz if self.rate_hz else robot_period_s

    def camera_map(self) -> dict[str, str]:
        pairs = [_listed(item, "=") for item in _listed(self.cameras)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(f"policy.cameras must read key=camera,..., got {self.cameras!r}")
        return {key.removeprefix("observation.images."): camera for key, camera in pairs}


class PerceptionSettings(Record):
    cameras: str = _setting("external", "The cameras that look for the objects, as `a,b,...`.")
    detector: str = _setting(
        "IDEA-Research/grounding-dino-tiny", "Hub name or folder of a Grounding DINO or a DETR."
    )
    short_edge_px: int = _setting(800, "The image's short edge, as the detector sees it.", 64, 1600)
    min_score: float = _setting(0.35, "An object that scores lower counts as not found.", 0, 1)
    max_disagreement_m: float = _setting(0.05, "A view further from the rest is dropped.", 0.005, 1)
    follow_objects: bool = _setting(True, "Warp again when an object has moved.")
    release_clearance_m: float = _setting(0.035, "Release this far above the destination.", 0, 0.3)
    path_clearance_m: float = _setting(0.06, "Paths travel this far above waypoints.", 0, 0.5)

    def camera_names(self) -> tuple[str, ...]:
        if not (names := tuple(dict.fromkeys(_listed(self.cameras)))):
            raise InputError("perception.cameras names no camera")
        return names


class RetrievalSettings(Record):
    pool: str = _setting("metaworld:bin-picking-v3", "A pool file, or `metaworld:TASK`.")
    top_k: int = _setting(8, "Candidates kept by DTW.", 1, 1000)


class GuidanceSettings(Record):
    enabled: bool = _setting(True, "Off runs the policy alone, with no perception or retrieval.")
    step: Literal["gauss-newton", "gradient"] = _setting(
        "gauss-newton", "`gradient` is the paper's step, with each row capped at norm 1."
    )
    weight: float = _setting(1.0, "Scales the step. Zero gives the policy's own output.", 0, 1000)
    speed_m_s: float = _setting(0.2, "The pace at which rows are spaced along the path.", 0.01, 1)
    tube_m: float = _setting(
        0.02,
        "A row this near its target is left alone. It scales with a waypoint's error over 1 cm.",
        0,
        0.2,
    )
    patience_s: float = _setting(
        1.0, "A policy that lingers near a waypoint this long is taken to it. 0: never.", 0, 60
    )
    align_grasp: bool = _setting(True, "Turn the fingers to close across a long object.")
    keep_candidate: bool = _setting(True, "Select once a phase rather than once a chunk.")
    gripper_radius_m: float = _setting(
        0.06, "The gripper may change state only this close to a waypoint. 0: anywhere.", 0, 0.5
    )
    grasp_height_m: float = _setting(0.006, "Nor may it close any higher above the grasp.", 0, 0.5)
    gripper_timeout_s: float = _setting(3.0, "A policy that insists this long gets its way.", 0, 60)


class FeedbackSettings(Record):
    checkpoint: str = _setting(
        "", "The learned residual: a file, or `bundled:NAME`. Empty: IK rule."
    )
    step_m: float = _setting(0.02, "How far a direction with no amount moves the tool.", 0.001, 0.1)
    step_rad: float = _setting(0.1745, "How far a rotation with no amount turns it.", 0.01, 0.8)
    keep_after_grasp: float = _setting(
        1.0, "Share of a step that the rule keeps once grasped.", 0, 1
    )
    pause_s: float = _setting(
        0.0, "Each correction pauses the policy's own motion this long.", 0, 5
    )
    wait_s: float = _setting(2.0, "How long `wait` pauses it.", 0, 30)
    calibration: str = _setting("", "Names the rig's calibration; `keep` is tied to it.")
    max_translation_m: float = _setting(0.1, "Cap on an arm's summed corrections.", 0, 0.3)
    max_rotation_rad: float = _setting(0.5, "Cap on an arm's summed rotations.", 0, 1.5)
    ramp_s: float = _setting(0.3, "The shortest time over which a correction comes in.", 0.05, 5)
    speed_m_s: float = _setting(0.1, "The fastest that a correction moves the tool.", 0.01, 0.5)
    repeat_window_s: float = _setting(
        1.5, "The same text on `/feedback` again within this time is a repeat.", 0, 60
    )


class ControlSettings(Record):
    speed_scale: float = _setting(0.5, "Share of the robot's speed limits to allow.", 0.01, 1)
    acceleration_scale: float = _setting(0.5, "Share of its acceleration limits.", 0.01, 1)
    blend_s: float = _setting(0.3, "The shortest time over which a new chunk takes over.", 0.01, 2)
    state_timeout_s: float = _setting(0.3, "Hold if the joint state is older.", 0.01, 2)
    chunk_timeout_s: float = _setting(1.5, "Hold if the chunk's observation is older.", 0.05, 10)


class SimSettings(Record):
    scene: str = _setting("", "The simulated task. Empty means the robot's usual one.")
    shift: str = _setting("none", "What differs from the policy's training.")
    operator: bool = _setting(False, "In `ragu eval`, a simulated operator gives feedback.")
    episodes: int = _setting(0, "Episodes to run. 0: until interrupted.", 0, 1_000_000)
    seed: int = _setting(0, "The first episode's seed; each later one adds 1.", 0, 900_000_000)


class Settings(Record):
    robot: str = _setting("franka", "A name in config/robots, or the path of a robot's YAML file.")
    task: str = _setting("", "What to do, in words.")
    rig: str = _setting("", "A YAML file of real cameras to run beside the driver.")
    policy: PolicySettings = PolicySettings()
    perception: PerceptionSettings = PerceptionSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    guidance: GuidanceSettings = GuidanceSettings()
    feedback: FeedbackSettings = FeedbackSettings()
    control: ControlSettings = ControlSettings()
    sim: SimSettings = SimSettings()

    def flat(self) -> dict[str, Any]:
        """Values by dotted name."""
        return dict(_flatten(self.model_dump()))

    def updated(self, changes: Mapping[str, Any], origin: str = "") -> "Settings":
        """A copy with `changes`, which may be nested or dotted. `origin` opens any error."""
        values, seen = self.model_dump(), set()
        names = self.flat()
        for name, value in _flatten(changes):
            if value is None and isinstance(values.get(name), dict):
                continue  # a section whose lines are all commented out
            problem = None
            if name not in names:
                # A misspelt section, or a bare key, is still matched against the full names.
                problem = str(unknown("setting", name, names))
            elif name in seen:
                problem = f"{name} is set twice"
            elif isinstance(value, bool) and not isinstance(names[name], bool):
                problem = f"{name} cannot be {str(value).lower()}"
            if problem:
                raise InputError(f"{origin}: {problem}" if origin else problem)
            seen.add(name)
            section, _, key = name.rpartition(".")
            (values[section] if section else values)[key] = value
        return checked(Settings, values, origin)


def declarations(record: type[Record] = Settings) -> Iterator[tuple[str, FieldInfo]]:
    """Each setting's dotted name, with its default, range and help."""
    for name, field in record.model_fields.items():
        if isinstance(field.default, Record):
            yield from (
                (f"{name}.{key}", inner) for key, inner in declarations(type(field.default))
            )
        else:
            yield name, field


def _listed(text: str, separator: str = ",") -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]


def _flatten(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", inner) for key, inner in _flatten(value))
        else:
            yield str(name), value
