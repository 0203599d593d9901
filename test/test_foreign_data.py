"""Data sets and bags as other people's tools write them give the true pool, or the true cause."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from test_formats import EPISODES, GRIPPER, POSE, ROBOT, flange_of
from test_pools import write_data_set

from ragu_core.demos.pool import Pool
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import Settings
from ragu_tools.replay.bag import open_bag
from ragu_tools.replay.sensors import Sensors

JOINTS, STATE = EPISODES[0], "observation.state"
TRUE = np.array([Kinematics(ROBOT).tool_position(JOINTS[at]) for at in (12, 29)])
REVERSED = np.column_stack([JOINTS[:, :7], 1 - JOINTS[:, 7]])


@pytest.fixture
def build(ragu, tmp_path_factory):
    """Gives the pool, or the one line that refuses it."""
    output = tmp_path_factory.mktemp("output") / "pool"

    def run(source, *options):
        result = ragu("pool", "build", source, *options, "-o", output)
        assert result.stderr.count("\n") == bool(result.returncode)
        return result.stderr or Pool.load(output)

    return run


def assert_true(pool, demos=1, waypoints=TRUE):
    assert isinstance(pool, Pool), pool
    np.testing.assert_allclose(pool.waypoints, [waypoints] * demos, atol=1e-5)


def state_set(root, state, names=None, episodes=1, **more):
    columns = {name: values.tolist() for name, values in {STATE: state, **more}.items()}
    write_data_set(root, [("put it down", True, columns)] * episodes)
    info = json.loads((root / "meta" / "info.json").read_text())
    info["features"][STATE]["names"] = names
    (root / "meta" / "info.json").write_text(json.dumps(info))
    return root


@pytest.mark.parametrize(
    ("state", "names", "cause"),
    [
        (np.degrees(JOINTS), None, "degrees"),
        (JOINTS, {"motors": ["x", "y", "z", "rx", "ry", "rz", "gripper", "gripper"]}, "tool poses"),
        (np.tile([0.4, 0, 0.3, 3.14, 0, 0, 0.04, 1], (9, 1)), None, "far outside its limits"),
        (JOINTS, ["gripper", *"abcdefg"], "has gripper where franka has fr3_joint1"),
        (JOINTS * [*[1] * 7, 0.08], None, "must run from 0 to 1"),
        (REVERSED, None, "--gripper open-low"),
    ],
)
def test_a_state_that_is_not_the_robots_joint_vector_says_what_it_is(
    build, tmp_path, state, names, cause
):
    assert cause in build(state_set(tmp_path, state, names), "--robot", "franka")


def test_a_reversed_gripper_is_read_when_stated_or_when_it_is_droids(build, tmp_path):
    stated = state_set(tmp_path / "a", REVERSED)
    assert_true(build(stated, "--robot", "franka", "--gripper", "open-low"))
    droid = state_set(
        tmp_path / "b", REVERSED, **{POSE: flange_of(JOINTS), GRIPPER: REVERSED[:, 7]}
    )
    assert_true(build(droid, "--robot", "franka-robotiq"))


def test_named_joints_are_matched_by_name(build, tmp_path):
    names = [f"{name}.pos" for name in ("gripper", *ROBOT.joint_names[6::-1])]
    assert_true(build(state_set(tmp_path, JOINTS[:, ::-1], names), "--robot", "franka"))


def test_a_v3_list_with_no_tasks_and_a_stale_file_index_still_gives_every_demo(build, tmp_path):
    state_set(tmp_path, JOINTS, episodes=3)
    data, listing = (next(tmp_path.glob(f"{top}/*/*.parquet")) for top in ("data", "meta/episodes"))
    rows = pq.read_table(data).append_column("task_index", pa.array([1] * 80 + [0] * 40))
    pq.write_table(rows[:40], data)
    pq.write_table(rows[40:], data.with_name("file-001.parquet"))
    pq.write_table(pq.read_table(listing).drop_columns("tasks"), listing)
    tasks = {"task_index": [0, 1], "__index_level_0__": ["wave", "put it down"]}
    pq.write_table(pa.table(tasks), tmp_path / "meta" / "tasks.parquet")
    pool = build(tmp_path, "--robot", "franka")
    assert_true(pool, demos=2)
    assert [(each.episode, each.instruction) for each in pool.index.skipped] == [(2, "wave")]


def test_cells_merged_over_an_episode_count_for_all_of_it(build, tmp_path):
    rows = [".3,0,.3,1", ".5,.1,.03,1", ".5,.1,.03,.3", ".4,-.2,.1,.3", ".4,-.2,.1,1"]
    lines = ["episode,instruction,success,x,y,z,gripper"]
    for first in ("0,put it down,true", "1,put it down,false"):
        lines += [f"{first},{rows[0]}", *(f",,,{row}" for row in rows[1:])]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    pool = build(tmp_path / "a.csv")
    assert_true(pool, waypoints=[[0.5, 0.1, 0.03], [0.4, -0.2, 0.1]])
    assert [each.reason for each in pool.index.skipped] == ["the episode failed"]


@pytest.mark.parametrize("openings", [(0, 4, 4, 1, 1, 3, 3, 0, 0), (0, 4, 4, 1, 1)])
def test_a_jaw_that_starts_shut_gives_its_one_carry_whether_or_not_it_parks(
    build, tmp_path, openings
):
    rows = (f"0.3,{at / 10},0.1,{opening / 10}\n" for at, opening in enumerate(openings))
    (tmp_path / "a.csv").write_text("x,y,z,gripper\n" + "".join(rows))
    assert_true(build(tmp_path / "a.csv"), waypoints=[[0.3, 0.3, 0.1], [0.3, 0.4, 0.1]])


def write_bag(folder, streams, storage=StoragePlugin.MCAP, first=0):
    """`streams` holds each topic's joint names and positions."""
    store, kind = get_typestore(Stores.LATEST), "sensor_msgs/msg/JointState"
    header = store.types["std_msgs/msg/Header"](
        store.types["builtin_interfaces/msg/Time"](0, 0), ""
    )
    with Writer(folder, version=9, storage_plugin=storage) as bag:
        for topic, (names, rows) in streams.items():
            connection = bag.add_connection(topic, kind, typestore=store)
            for at, row in enumerate(rows, first + 1):
                state = store.types[kind](header, [*names], row.copy(), np.empty(0), np.empty(0))
                bag.write(connection, at * 10**8, store.serialize_cdr(state, kind))
    return folder


def last_replayed(path, robot, *mapping):
    with open_bag(path) as bag:
        *_, (_, _, joints) = Sensors(bag, robot, Settings(hardware=True), mapping)
        return joints()


ARM = ROBOT.joint_names, ROBOT.to_positions(JOINTS)
LEADER = ARM[0], ARM[1] + 0.08


def test_a_leader_arm_is_left_out_and_two_unknown_arms_are_refused(build, tmp_path):
    bag = write_bag(tmp_path / "a", {"/fr3/joint_states": ARM, "/gello/joint_states": LEADER})
    assert_true(build(bag, "--robot", "franka"))
    np.testing.assert_allclose(last_replayed(bag, ROBOT), JOINTS[-1])
    bag = write_bag(tmp_path / "b", {"/a/joint_states": ARM, "/b/joint_states": LEADER})
    assert "/a/joint_states and /b/joint_states each" in build(bag, "--robot", "franka")
    assert_true(build(bag, "--robot", "franka", "--topic", "joints=/a/joint_states"))


def test_an_alohas_own_topics_need_no_mapping(build, aloha, tmp_path):
    joints = np.tile(aloha.home, (40, 1))
    joints[:, 7], joints[:, 13] = np.linspace(0, 1, 40), JOINTS[:, 7]
    names = [name.rpartition("/")[2] for name in aloha.joint_names[:7]]
    left, right = np.hsplit(aloha.to_positions(joints), 2)
    sides = {"follower_left": left, "follower_right": right, "leader_right": left}
    bag = write_bag(tmp_path / "a", {f"/{k}/joint_states": (names, v) for k, v in sides.items()})
    true = [Kinematics(aloha).tool_position(joints[at], 1) for at in (12, 29)]
    assert_true(build(bag, "--robot", "aloha"), waypoints=true)
    np.testing.assert_allclose(last_replayed(bag, aloha), joints[-1])


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_split_bag_with_no_metadata_opens_whole(build, tmp_path, storage):
    (bag := tmp_path / "run").mkdir()
    for part, rows in enumerate(np.split(ARM[1], 2)):
        made = write_bag(
            tmp_path / f"{part}", {"/joint_states": (ARM[0], rows)}, storage, 20 * part
        )
        file = next(made.glob(f"{part}.*"))
        file.rename(bag / f"run_{part}{file.suffix}")
    assert_true(build(bag, "--robot", "franka"))
    np.testing.assert_allclose(last_replayed(bag, ROBOT), JOINTS[-1])
