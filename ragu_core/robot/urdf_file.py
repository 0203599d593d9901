"""Reading a URDF, or making one from xacro."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from ragu_core.errors import InputError, one_line, reading


def read_urdf(file: Path, xacro_arguments: Mapping[str, str]) -> str:
    """The URDF's text, with any macros expanded."""
    with reading(file):
        text = file.read_text(encoding="utf-8-sig")
        root = ElementTree.fromstring(text)
    if root.tag != "robot":
        raise InputError(f"{file} is not a URDF: it starts with <{root.tag[:40]}>, not <robot>")
    if file.suffix == ".xacro" or any("xacro" in element.tag for element in root.iter()):
        return _expanded(file, xacro_arguments)
    return text


def _expanded(file: Path, arguments: Mapping[str, str]) -> str:
    try:
        import xacro

        return xacro.process_file(str(file), mappings=dict(arguments)).toxml()
    except Exception as error:  # a macro can raise anything
        cause = one_line(getattr(error, "exc", None) or error)
        raise InputError(
            f"xacro cannot expand {file} ({cause}); source the workspace that has its "
            "packages and set xacro_arguments, or run xacro yourself and name the URDF it writes"
        ) from error
