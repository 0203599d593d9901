"""The same episodes, written by each format's own library, must give the same pool."""

import json

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation
from tfrecord import TFRecordWriter

from ragu_core.demos.pool import Pool
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics

ROBOT = load_robot("franka")
TEXT = "put the cup, then rest"
POSE, GRIPPER = "observation.state.cartesian_position", "observation.state.gripper_position"


def joints_of(episode):
    along = np.linspace(0, 1, 40)[:, None]
    joints = (
        ROBOT.home
        + np.sin(3 * along) * [0, 0.3, 0, 0.1 * episode, 0, 0.2, 0, 0]
        + along * np.eye(8)[0]
    )
    joints[12 + episode : 30, -1] = 0.4
    return joints


def flange_of(joints):
    """DROID's pose: 16 cm behind the fingertips."""
    poses = np.array([Kinematics(ROBOT).base_from_tool(row) for row in joints])
    angles = Rotation.from_matrix(poses[:, :3, :3]).as_euler("xyz")
    return np.hstack([poses[:, :3, 3] - 0.16 * poses[:, :3, 2], angles])


EPISODES = [joints_of(episode) for episode in range(3)]


def lerobot_v3(root):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    features = {
        name: {"dtype": "float32", "shape": (n,), "names": None}
        for name, n in ((POSE, 6), (GRIPPER, 1))
    }
    writer = LeRobotDataset.create("ragu/test", 15, features, root=root, use_videos=False)
    for joints in EPISODES:
        for pose, row in zip(flange_of(joints), joints, strict=True):
            writer.add_frame(
                {POSE: pose.astype("f4"), GRIPPER: 1 - row[7:].astype("f4"), "task": TEXT}
            )
        writer.save_episode()
    writer.finalize()


def lerobot_v2(root):
    (root / "meta").mkdir(parents=True)
    (root / "data" / "chunk-000").mkdir(parents=True)
    for at, joints in enumerate(EPISODES):
        table = pa.table(
            {"observation.state": joints.tolist(), "episode_index": [at] * len(joints)}
        )
        pq.write_table(table, root / "data" / "chunk-000" / f"episode_{at:06d}.parquet")
    lines = (json.dumps({"episode_index": at, "tasks": [TEXT]}) for at in range(3))
    (root / "meta" / "episodes.jsonl").write_text("\r\n".join(lines))
    path = "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"
    info = {"codebase_version": "v2.1", "data_path": path, "features": {"observation.state": {}}}
    (root / "meta" / "info.json").write_text(json.dumps(info))


def raw_droid(root):
    for at, joints in enumerate(EPISODES):
        (folder := root / "lab" / "success" / f"day{at}").mkdir(parents=True)
        (folder / f"metadata_lab+{at}.json").write_text("{}")
        with h5py.File(folder / "trajectory.h5", "w") as file:
            file["observation/robot_state/cartesian_position"] = flange_of(joints)
            file["observation/robot_state/gripper_position"] = 1 - joints[:, 7]
    labels = {f"lab+{at}": {"language_instruction1": TEXT} for at in range(3)}
    (root / "aggregated-annotations-030724.json").write_text(json.dumps(labels))


def rlds(root):
    root.mkdir()
    writer = TFRecordWriter(str(root / "droid-train.tfrecord-00000-of-00001"))
    for joints in EPISODES:
        example = {
            "steps/observation/cartesian_position": (flange_of(joints).ravel().tolist(), "float"),
            "steps/observation/gripper_position": ((1 - joints[:, 7]).tolist(), "float"),
            "steps/observation/wrist_image_left": ([b"\xff" * 500] * 40, "byte"),
            "steps/is_first": ([1] + [0] * 39, "int"),
            "steps/language_instruction": ([TEXT.encode()] * 40, "byte"),
            "episode_metadata/file_path": (b"lab/success/day/trajectory.h5", "byte"),
        }
        writer.write(example)
    writer.close()


def act(root):
    root.mkdir()
    for at, joints in enumerate(EPISODES):
        with h5py.File(root / f"episode_{at}.hdf5", "w") as file:
            file["observations/qpos"] = joints


def bags(root, storage):
    store = get_typestore(Stores.ROS2_JAZZY)
    types, names = store.types, list(ROBOT.joint_names)
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), "")
    for at, joints in enumerate(EPISODES):
        with Writer(root / f"bag{at}", version=9, storage_plugin=storage) as bag:
            task = bag.add_connection("/task", "std_msgs/msg/String", typestore=store)
            bag.write(task, 0, store.serialize_cdr(types[task.msgtype](TEXT), task.msgtype))
            states = bag.add_connection(
                "/joint_states", "sensor_msgs/msg/JointState", typestore=store
            )
            for frame, row in enumerate(ROBOT.to_positions(joints)):
                state = types[states.msgtype](
                    header, names[::-1], row[::-1].copy(), np.empty(0), np.empty(0)
                )
                bag.write(states, frame * 10**8, store.serialize_cdr(state, states.msgtype))


def table(root, delimiter=",", decimal=".", before="", newline="\n"):
    lines = [delimiter.join(["Episode", " X", "Y", "Z", "Gripper", "Instruction"])]
    for at, joints in enumerate(EPISODES):
        for row in joints:
            numbers = [
                f"{v:.7f}".replace(".", decimal)
                for v in (*Kinematics(ROBOT).tool_position(row), row[7])
            ]
            lines.append(delimiter.join([str(at), *numbers, f'"{TEXT}"']))
        lines.append(delimiter * 5)
    root.mkdir()
    (root / "Demos.CSV").write_bytes((before + newline.join(lines)).encode())


FORMATS = {
    "lerobot-v3": (lerobot_v3, ()),
    "lerobot-v2": (lerobot_v2, ("--robot", "franka")),
    "raw-droid": (raw_droid, ()),
    "rlds": (rlds, ()),
    "act": (act, ("--robot", "franka")),
    "mcap": (lambda root: bags(root, StoragePlugin.MCAP), ("--robot", "franka")),
    "sqlite": (lambda root: bags(root, StoragePlugin.SQLITE3), ("--robot", "franka")),
    "csv": (table, ()),
    "csv-from-excel": (lambda root: table(root, ";", ",", "\ufeffMy demos\r\n\r\n", "\r\n"), ()),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_pool_and_names_a_truncated_file(ragu, tmp_path, name):
    write, options = FORMATS[name]
    write(root := tmp_path / "set")
    table(tmp_path / "plain")
    assert ragu("pool", "build", tmp_path / "plain", "-o", tmp_path / "expected").returncode == 0
    built = ragu("pool", "build", root, *options, "-o", tmp_path / "pool")
    assert built.returncode == 0, built.stderr
    pool = Pool.load(tmp_path / "pool")
    assert [demo.episode for demo in pool.index.demos] == [0, 1, 2]
    np.testing.assert_allclose(pool.paths, Pool.load(tmp_path / "expected").paths, atol=1e-5)

    if "csv" not in name:
        files = (
            file
            for file in root.rglob("*")
            if file.is_file() and "meta" not in str(file.relative_to(root))
        )
        largest = max(files, key=lambda file: file.stat().st_size)
        largest.write_bytes(largest.read_bytes()[: largest.stat().st_size // 2])
        broken = ragu("pool", "build", root, *options, "-o", tmp_path / "broken")
        assert (broken.returncode, broken.stderr.count("\n")) == (2, 1)
        assert str(largest.parent) in broken.stderr
        assert not (tmp_path / "broken").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,y,z\n1,2,3", "no column gripper"),
        (b"x,y,z,gripper\n1,2,high,1", "line 2: z must be a number"),
        (b"x,y,z,gripper\n0,5,0,2,0,1,1", "line 2: more cells than columns"),
        (b"x,y,z,gripper\n" + b"500,200,100,1\n" * 5, "not in metres"),
        ("x,y,z,gripper".encode("utf-16"), "UTF-8"),
        (b"x,y,z,gripper\n" + b"0.3,N/A,0.1,1\n" * 5, "a value is missing"),
        (b"", "no column x"),
    ],
)
def test_a_csv_that_cannot_be_read_says_why(ragu, tmp_path, content, cause):
    (tmp_path / "demos.csv").write_bytes(content)
    result = ragu("pool", "build", tmp_path / "demos.csv", "-o", tmp_path / "pool")
    assert result.returncode == 2
    assert cause in result.stderr


def test_keywords_and_the_reference_can_be_chosen_and_the_pool_drawn(ragu, tmp_path):
    table(root := tmp_path / "set")
    build = ("pool", "build", root, "--category", "open", "-o", tmp_path / "pool")
    assert "not about open" in ragu(*build).stderr
    assert "not in the pool" in ragu(*build, "--keyword", "put", "--reference", 9).stderr
    assert ragu(*build, "--keyword", "Put", "--reference", 2).returncode == 0
    assert Pool.load(tmp_path / "pool").index.reference == 2
    assert (
        "from above"
        in ragu("pool", "show", tmp_path / "pool", "--plot", tmp_path / "pool.png").stdout
    )
    assert (tmp_path / "pool.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("category", "corners", "waypoints"),
    [
        ("close", [[0.3, 0, 0.4], [0.45, 0, 0.1], [0.65, 0, 0.1], [0.5, 0, 0.3]], (1, 2)),
        ("open", [[0.3, 0, 0.4], [0.65, 0, 0.1], [0.5, 0, 0.1], [0.45, 0, 0.3]], (1, 2)),
        (
            "wipe",
            [[0.3, 0, 0.4], [0.4, 0, 0], [0.6, 0.2, 0], [0.4, 0.3, 0], [0.4, 0.3, 0.3]],
            (1, 3),
        ),
    ],
)
def test_a_demo_with_no_grasp_is_cut_by_its_shape(ragu, tmp_path, category, corners, waypoints):
    idle_then_moving = np.repeat(corners, 5, axis=0)
    (tmp_path / "demo.csv").write_text(
        "x,y,z,gripper\n" + "".join(f"{x},{y},{z},1\n" for x, y, z in idle_then_moving)
    )
    ragu("pool", "build", tmp_path / "demo.csv", "--category", category, "-o", tmp_path / "pool")
    np.testing.assert_allclose(
        Pool.load(tmp_path / "pool").waypoints[0], np.array(corners)[list(waypoints)], atol=0.025
    )


def test_the_tracking_gain_is_recovered_from_a_recording(ragu, tmp_path):
    actions = np.random.default_rng(0).uniform(-1, 1, (300, 7))
    joints = np.cumsum(0.27 * 0.2 * actions, axis=0) - 0.27 * 0.2 * actions
    columns = {
        "observation.state.joint_position": joints.tolist(),
        "action.joint_velocity": actions.tolist(),
    }
    pq.write_table(pa.table({**columns, "episode_index": [0] * 300}), tmp_path / "run.parquet")
    assert json.loads(ragu("train", "gain", tmp_path, "--json").stdout)[
        "tracking_gain"
    ] == pytest.approx(0.27)
