import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ragu_core.errors import InputError
from ragu_core.perception.given import GivenLocator, GivenObject
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.locator import AmbiguousError, NotFoundError
from ragu_core.perception.references import Qualifier, Reference
from ragu_core.settings import PerceptionSettings

BOWL = (0.11, 0.11, 0.05)
ON_STOVE, BETWEEN, ALONE = (0.7, 0.3, 0.055), (0.5, 0.0, 0.025), (0.3, -0.4, 0.025)


def the(words, kind=None, *others, **rest):
    qualifiers = (Qualifier(kind, tuple(map(Reference, others))),) if kind else ()
    return Reference(words, qualifiers, **rest)


@pytest.fixture
def kitchen():
    locator = GivenLocator()
    locator.give(
        [
            *(GivenObject("Black_Bowl", place, BOWL) for place in (BETWEEN, ON_STOVE, ALONE)),
            GivenObject("stove", (0.72, 0.3, 0.015), (0.25, 0.2, 0.03)),
            GivenObject("plate", (0.5, 0.15, 0.005), (0.14, 0.14, 0.01)),
            GivenObject("ramekin", (0.52, -0.13, 0.02), (0.07, 0.07, 0.04)),
            GivenObject("pot", (0.3, 0.2, 0.05), (0.1, 0.1, 0.1)),
            GivenObject("pot", (0.31, 0.4, 0.03), (0.06, 0.06, 0.06)),
        ]
    )
    return lambda reference: locator.locate({}, [reference])[reference]


@pytest.mark.parametrize(
    ("reference", "place"),
    [
        (the("black bowl", "on", "stove"), ON_STOVE),
        (the("black bowl", "between", "plate", "ramekin"), BETWEEN),
        (the("black bowl", "next-to", "ramekin"), BETWEEN),
        (the("black bowl", "left"), ON_STOVE),
        (the("black bowl", "right"), ALONE),
        (the("black bowl", "front"), ALONE),
        (the("black bowl", "middle"), BETWEEN),
        (the("black bowl", "right-of", "ramekin"), ALONE),
        (the("black bowl", "any"), BETWEEN),
        (the("pot", "smallest"), (0.31, 0.4, 0.03)),
        (the("pot", member=(0, 2)), (0.31, 0.4, 0.03)),
        (the("pot", member=(1, 2)), (0.3, 0.2, 0.05)),
        (the("ramekin", "on", "shelf"), (0.52, -0.13, 0.02)),
    ],
    ids=str,
)
def test_a_qualifier_picks_its_object(kitchen, reference, place):
    np.testing.assert_allclose(kitchen(reference).middle_m, place)


@pytest.mark.parametrize(
    ("reference", "error", "cause"),
    [
        (the("black bowl"), AmbiguousError, "3 things could be"),
        (the("black bowl", "on", "table"), AmbiguousError, "2 things"),
        (the("black bowl", member=(0, 2)), AmbiguousError, "3 things"),
        (the("pot", "front"), AmbiguousError, "2 things"),
        (the("black bowl", "on", "plate"), NotFoundError, "not clearly on the plate"),
        (the("ramekin", "on", "stove"), NotFoundError, "not clearly on the stove"),
        (the("ramekin", "left"), NotFoundError, "not clearly left"),
        (the("black bowl", "on", "shelf"), NotFoundError, "no shelf found"),
        (the("plate", member=(0, 2)), NotFoundError, "only 1"),
        (the("cup"), NotFoundError, "given are black bowl, stove"),
    ],
    ids=str,
)
def test_what_does_not_pick_one_object_is_refused(kitchen, reference, error, cause):
    with pytest.raises(error, match=cause):
        kitchen(reference)


def test_a_given_pose_gives_a_top_and_a_heading_and_is_followed():
    locator, turned = GivenLocator(), Rotation.from_euler("z", 0.5).as_quat()
    locator.give([GivenObject("pen", [0.5, 0, 0.01, *turned], (0.14, 0.02, 0.02))])
    pen = locator.locate({}, ["pen"])["pen"]
    np.testing.assert_allclose(pen.top_m, [0.5, 0, 0.02])
    assert abs(pen.base_from_object[:2, 0] @ [np.cos(0.5), np.sin(0.5)]) > 0.99
    assert not locator.has_moved(pen, {})
    locator.give({"pen": [0.5, 0.05, 0.01]})
    assert locator.has_moved(pen, {})


@pytest.mark.parametrize("pose", [[1, 2], [500, 0, 20], [np.nan, 0, 0], "here", [0] * 7])
def test_a_bad_pose_is_refused(pose):
    with pytest.raises(InputError, match="the pose of cup"):
        GivenLocator().give({"cup": pose})


def test_cameras_find_what_was_not_given_and_tell_a_bowl_from_a_banana(tasks, franka):
    (task := tasks("franka/banana-in-bowl")).reset(0, "camera")
    views = {"external": (task.rgbd("external"), task.world.joints)}
    cameras = camera_locator(PerceptionSettings(detector="simulated"), franka)
    locator = GivenLocator(fallback=cameras)
    locator.give({"ghost": [0.4, 0.1, 0.02]})
    found = locator.locate(views, ["ghost", "bowl", "banana"])
    np.testing.assert_allclose(found["ghost"].top_m, [0.4, 0.1, 0.04])
    np.testing.assert_allclose(found["bowl"].top_m[:2], task.bowl_position()[:2], atol=0.025)
    assert 0.05 < found["bowl"].rim_radius_m < 0.12
    assert found["banana"].rim_radius_m is None
    assert not locator.has_moved(found["banana"], views)
