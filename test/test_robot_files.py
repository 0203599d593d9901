"""A user's own robot file loads as it was meant, or is refused with the cause."""

import re

import numpy as np
import pytest

from ragu_core.errors import InputError
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics


@pytest.fixture
def edited(franka, tmp_path):
    def load(pattern, replacement, urdf=franka.urdf):
        (tmp_path / "fr3.urdf").write_text(urdf)
        text = franka.files[0].read_text().replace("../../urdf/", "")
        (tmp_path / "arm.yaml").write_text(re.sub(pattern, replacement, text))
        return load_robot(str(tmp_path / "arm.yaml"))

    return load


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ("home: -2.55", "home: -146", "fr3_joint4 has home: -146, outside its URDF limits"),
        ("home: 2.1", "home: 0", "fr3_joint6 has home: 0, outside"),
        ("home: 0.785", "home: yes", "home must be a number"),
        (".*fr3_joint4:.*", "", "fr3_joint4 moves fr3_hand_tcp, but is not among the joints"),
        ("open: 0.04", "open: 40", "fr3_finger_joint1 has open: 40"),
        ("open: 0.04", "open: 0.08", "fr3_finger_joint1 has open: 0.08"),
    ],
)
def test_a_robot_that_its_urdf_contradicts_is_refused(edited, pattern, replacement, cause):
    with pytest.raises(InputError, match=cause):
        edited(pattern, replacement)


def test_a_leading_zero_does_not_make_an_angle_octal(edited):
    away = edited("deg: 180", "deg: 045").base_from_operator[:, 0]
    np.testing.assert_allclose(away, [0.5**0.5, 0.5**0.5, 0])


def test_xacro_is_expanded_with_its_arguments_or_named_as_the_cause(edited, franka):
    opening = '<robot name="fr3" xmlns:xacro="http://www.ros.org/wiki/xacro">'
    opening += '<xacro:property name="height" value="$(arg height)"/>'
    macros = franka.urdf.replace('<robot name="fr3">', opening).replace("0.333", "${height}")
    taller = edited("rate_hz", "xacro_arguments: {height: 0.433}\nrate_hz", macros)
    ours, theirs = Kinematics(franka), Kinematics(taller)
    raised_m = theirs.tool_position(franka.home) - ours.tool_position(franka.home)
    np.testing.assert_allclose(raised_m, [0, 0, 0.1], atol=1e-9)
    assert len(theirs.capsules(franka.home).radii) == len(ours.capsules(franka.home).radii)
    with pytest.raises(InputError, match=r"xacro cannot expand .*height"):
        edited("rate_hz", "rate_hz", macros)
