"""`make setup`: a locked Python 3.12 environment with ROS 2 Jazzy and this package built into it.

It runs on the system's Python with the standard library alone, and skips each step whose inputs
have not changed.
"""

import ctypes.util
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
TOOLS = VENV / "tools"
UV = TOOLS / "bin" / "uv"


def main() -> None:
    _check_system()
    lock = [ROOT / "requirements" / "lock.txt"]
    build = [ROOT / name for name in ("CMakeLists.txt", "package.xml", "setup.cfg")]
    build += sorted([*ROOT.glob("msg/*"), *ROOT.glob("srv/*"), *ROOT.glob("launch/*.py")])
    _step("packages", lock, _install_packages)
    _step("build", lock + build, _build)
    core = sorted(ROOT.glob("ragu_core/**/*.py"))
    _step("kernels", [path for path in core if b"@kernel" in path.read_bytes()], _forget_kernels)


def _step(name: str, inputs: list[Path], action: Callable[[], None]) -> None:
    content = b"".join(path.read_bytes() for path in inputs) + bytes(ROOT)
    digest, stamp = hashlib.sha256(content).hexdigest(), VENV / f"{name}.stamp"
    if not stamp.exists() or stamp.read_text() != digest:
        stamp.unlink(missing_ok=True)
        action()
        stamp.write_text(digest)


def _check_system() -> None:
    if sys.platform != "linux":
        sys.exit("make setup: the ROS 2 wheels are for Linux only")
    missing = [] if shutil.which("g++") else ["g++"]
    if not ctypes.util.find_library("EGL"):
        missing += ["libegl1", "libegl-mesa0", "libgl1-mesa-dri"]
    if missing:
        sys.exit(f"make setup needs system packages: sudo apt-get install {' '.join(missing)}")


def _install_packages() -> None:
    print("Installing the locked packages into .venv (about 7 GB) ...", flush=True)
    if not UV.exists():
        _run("create an environment (install python3-venv)", sys.executable, "-m", "venv", TOOLS)
        _run("install uv", TOOLS / "bin" / "python", "-m", "pip", "install", "uv")
    # PYENV_VERSION lets uv see a 3.12 that pyenv has installed but not selected.
    _run(
        "find or download Python 3.12 (install python3.12 and python3.12-dev)",
        *(UV, "venv", "--allow-existing", "--no-project", "--python", "3.12", VENV),
        PYENV_VERSION="3.12",
    )
    lock = ROOT / "requirements" / "lock.txt"
    install = ("pip", "install", "--python", VENV, "--no-deps", "--compile-bytecode", "-r", lock)
    _run("install the packages", UV, *install)
    _repair_wheels()


def _repair_wheels() -> None:
    """The ROS wheels name include folders of the machine that built them, which CMake refuses."""
    for path in VENV.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = re.sub(r'"/opt/python/[^"]*"', '""', path.read_text())
        path.unlink()  # it may be a hard link into uv's cache
        path.write_text(text)


def _build() -> None:
    print("Building the ROS package with colcon ...", flush=True)
    python, build = VENV / "bin" / "python", VENV / "colcon"
    shutil.rmtree(build, ignore_errors=True)
    # colcon installs copies. Links in their place make an edit to the source count at once.
    site = VENV / "lib" / "python3.12" / "site-packages"
    links = {site / init.parent.name: init.parent for init in ROOT.glob("*/__init__.py")}
    links[VENV / "bin" / "ragu"] = VENV / "lib" / "ragu" / "ragu"
    for link in links:
        _remove(link)
    _run(
        "build the ROS package (it needs Python 3.12's headers: python3.12-dev)",
        *(VENV / "bin" / "colcon", "--log-base", build / "log", "build", "--paths", ROOT),
        *("--build-base", build, "--install-base", VENV, "--merge-install"),
        *("--cmake-args", f"-DPython3_EXECUTABLE={python}", "-DBUILD_TESTING=OFF"),
        PATH=f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}",
        AMENT_PREFIX_PATH=str(VENV),
        CMAKE_PREFIX_PATH=str(VENV),
    )
    for link, target in links.items():
        _remove(link)
        link.symlink_to(target)


def _forget_kernels() -> None:
    for index in ROOT.glob("ragu_core/**/*.nbi"):
        index.unlink()


def _remove(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    elif path.exists():
        shutil.rmtree(path)


def _run(purpose: str, *command: object, **environment: str) -> None:
    result = subprocess.run(
        [str(part) for part in command],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode:
        sys.exit(f"{result.stdout[-4000:]}\nmake setup could not {purpose}")


if __name__ == "__main__":
    main()
