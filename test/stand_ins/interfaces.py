"""Builds test/interfaces, the few upstream definitions that the drivers use, where ROS lacks them.

Each has upstream's fields, names and order: franka_ros2 3.4, Jazzy's control_msgs and
controller_manager_msgs, and Interbotix's Humble branch.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from ragu_core.files import cache_folder

HERE = Path(__file__).resolve().parent
USES = "builtin_interfaces geometry_msgs lifecycle_msgs sensor_msgs std_msgs trajectory_msgs"
MANIFEST = """<package format="3"><name>{name}</name><version>0.0.0</version>
<description>test</description><maintainer email="test@ragu.invalid">test</maintainer>
<license>Apache-2.0</license><member_of_group>rosidl_interface_packages</member_of_group>
<export><build_type>ament_cmake</build_type></export></package>"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project({name})
foreach(package ament_cmake rosidl_default_generators {uses})
  find_package(${{package}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES {uses})
ament_package()
"""


def environment():
    """The variables under which a child process can import every driver's packages."""
    absent = [p for p in sorted((HERE.parent / "interfaces").iterdir()) if not find_spec(p.name)]
    prefix = _built(absent)
    paths = {
        "PYTHONPATH": [HERE.parent, *prefix.glob("lib/python*/site-packages")],
        "LD_LIBRARY_PATH": [prefix / "lib"],
        "AMENT_PREFIX_PATH": [prefix, sys.prefix],
    }
    if not find_spec("interbotix_xs_modules"):
        paths["PYTHONPATH"].append(HERE / "without_interbotix")
    return {
        name: os.pathsep.join(map(str, [*filter(None, [os.environ.get(name)]), *more]))
        for name, more in paths.items()
    }


def _built(packages):
    files = sorted(file for package in packages for file in package.glob("*/*"))
    digest = hashlib.sha256(b"".join([sys.prefix.encode(), *(f.read_bytes() for f in files)]))
    folder = cache_folder() / "test-interfaces" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if packages and not (folder / "done").exists():
            _build(packages, folder)
    return folder / "install"


def _build(packages, folder):
    for package in packages:
        source = shutil.copytree(package, folder / "src" / package.name, dirs_exist_ok=True)
        listed = sorted(package.glob("*/*"))
        text = "".join(file.read_text() for file in listed)
        uses = " ".join(name for name in USES.split() if name in text)
        names = " ".join(str(file.relative_to(package)) for file in listed)
        (source / "package.xml").write_text(MANIFEST.format(name=package.name))
        (source / "CMakeLists.txt").write_text(
            CMAKE.format(name=package.name, files=names, uses=uses)
        )
    found = {
        name: os.environ.get(name, sys.prefix)
        for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH")
    }
    options = [f"-DPython3_EXECUTABLE={sys.executable}", "-DBUILD_TESTING=OFF"]
    subprocess.run(
        ["colcon", "build", "--merge-install", "--cmake-args", *options],
        cwd=folder,
        env=os.environ | found | {"PATH": f"{sys.prefix}/bin{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    (folder / "done").touch()
