"""The libraries and the command line, for pip. colcon builds the ROS package without this."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup


def requirements(name: str) -> list[str]:
    lines = Path("requirements", f"{name}.in").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith(("#", "-r "))]


manifest = ElementTree.parse("package.xml")
files = [path for top in ("config", "urdf") for path in Path(top).rglob("*") if path.is_file()]

setup(
    name="ragu",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["ragu_*", "orpa_*"]),
    data_files=[(f"share/ragu/{path.parent}", [str(path)]) for path in files],
    install_requires=requirements("libraries") + requirements("core"),
    extras_require={name: requirements(name) for name in ("sim", "lerobot", "ray", "console")},
)
