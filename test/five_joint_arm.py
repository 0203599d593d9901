"""An arm with the SO-101's joint names, and about its size and limits."""

import yaml

from ragu_core.robot.description import load_robot

# Each joint's offset from the one before, its axis, its limit either way and its home.
JOINTS = {
    "shoulder_pan": ("0.04 0 0.06", "0 0 -1", 1.92, 0.0),
    "shoulder_lift": ("0.03 0 0.055", "0 1 0", 1.85, -0.3),
    "elbow_flex": ("0.03 0 0.11", "0 1 0", 1.69, 0.3),
    "wrist_flex": ("0.135 0 0", "0 1 0", 1.66, 0.0),
    "wrist_roll": ("0.06 0 0", "1 0 0", 2.8, 0.0),
    "gripper": ("0.02 0 0.02", "0 -1 0", 1.75, None),
}


def write_arm(folder):
    """The path of its robot file. At home its hand is level."""
    parts, parent = ['<link name="base"/><link name="tip"/>'], "base"
    for name, (offset, axis, limit, _) in JOINTS.items():
        parts.append(
            f'<link name="{name}_link"/><joint name="{name}" type="revolute">'
            f'<parent link="{parent}"/><child link="{name}_link"/><origin xyz="{offset}"/>'
            f'<axis xyz="{axis}"/><limit lower="-{limit}" upper="{limit}" velocity="5" effort="5"/>'
            "</joint>"
        )
        parent = f"{name}_link"
    parts.append(
        '<joint name="to_tip" type="fixed"><parent link="wrist_roll_link"/><child link="tip"/>'
        '<origin xyz="0.1 0 0" rpy="0 1.5708 0"/></joint>'
    )
    (folder / "arm.urdf").write_text(f'<robot name="arm">{"".join(parts)}</robot>')
    gripper = {"joint": "gripper", "closed": -0.17, "open": 1.74}
    entries = {
        "name": "so101",
        "urdf": "arm.urdf",
        "rate_hz": 30,
        "joints": {
            name: {"home": home, "max_acceleration": 20}
            for name, (*_, home) in JOINTS.items()
            if home is not None
        },
        "arms": [{"name": "arm", "tool_frame": "tip", "gripper": gripper}],
        "table_height_m": 0,
        "operator_yaw_deg": 180,
    }
    (folder / "arm.yaml").write_text(yaml.safe_dump(entries, sort_keys=False))
    return folder / "arm.yaml"


def load_arm(folder):
    return load_robot(str(write_arm(folder)))
