"""`ragu look`: what ragu makes of a task, with nothing moving; and showing it an object."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ragu_core.errors import InputError
from ragu_core.startup import one_thread
from ragu_tools.cli.options import add_configuration, changes_from
from ragu_tools.cli.report import Report, printable

if TYPE_CHECKING:
    from ragu_tools.looking.preview import Preview
    from ragu_tools.looking.sources import Moment

_PHOTOGRAPHS = (".png", ".jpg", ".jpeg", ".webp", ".bmp")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        help="a frame folder, a bag, a rig file, or `live` for the running graph; "
        "with none, only the words are read",
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "--task", action="append", dest="tasks", metavar="TEXT", help="may be given many times"
    )
    what.add_argument(
        "--remember", metavar="NAME", help="the object --at a pixel; SOURCE may be a photograph"
    )
    what.add_argument("--forget", metavar="NAME", help="an object that was remembered")
    parser.add_argument("--at", type=_pixel, metavar="COLUMN,ROW", help="in the first camera")
    parser.add_argument("-o", "--output", type=Path, metavar="PICTURE", help="a PNG or JPEG")
    parser.add_argument("--robot", help="default: franka")
    parser.add_argument("--rig", metavar="FILE", help="real cameras: live, or in another's bag")
    add_configuration(parser)


def _pixel(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,5})\s*[, ]\s*(\d{1,5})\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a column and a row, such as 412,230")
    return int(match[1]), int(match[2])


def run(arguments: argparse.Namespace) -> Report:
    one_thread()  # as in the nodes, so that sums round the same way
    arguments.source = arguments.source or arguments.rig
    if arguments.output:
        from ragu_core.perception.drawing import check_picture_path

        check_picture_path(arguments.output)
        if not arguments.source:
            raise InputError("a picture needs a SOURCE of frames")
    if arguments.at and arguments.remember is None:
        raise InputError("--at goes with --remember; in a task, say 'the thing at 412,230'")
    if arguments.tasks:
        return _look(arguments)
    return _forget(arguments) if arguments.remember is None else _remember(arguments)


def _moment(arguments: argparse.Namespace) -> "Moment":
    from ragu_tools.looking.sources import moment_from

    return moment_from(arguments.source, changes_from(arguments), arguments.config)


def _look(arguments: argparse.Namespace) -> Report:
    from ragu_core.perception.drawing import picture_of, save_pictures
    from ragu_tools.looking.preview import Previewer

    moment = _moment(arguments) if arguments.source else None
    previewer = Previewer(moment)
    previewer.load()
    previews = [previewer.preview(task) for task in arguments.tasks]
    if moment and arguments.output:
        pictures = [
            picture_of(
                camera,
                frame,
                each.objects,
                waypoints=each.waypoints,
                paths=each.paths,
                caption=[printable(line[:300]) for line in (each.task, *_problems(each))],
            )
            for each in previews
            for camera, (frame, _) in moment.views.items()
        ]
        save_pictures(pictures, arguments.output)
    keys = ("task", "refused", "steps", "notes")
    data = {"tasks": [{key: getattr(each, key) for key in keys} for each in previews]}
    return Report(data, "\n".join(printable(line) for each in previews for line in _lines(each)))


def _problems(preview: "Preview") -> list[str]:
    return [*([f"refused: {preview.refused}"] if preview.refused else []), *preview.notes]


def _lines(preview: "Preview") -> list[str]:
    lines = [preview.task]
    for number, step in enumerate(preview.steps, 1):
        said = [_with_place(step, "object"), step["relation"], _with_place(step, "destination")]
        detail = " ".join(filter(None, said)) or f"{step['words']} (unguided)"
        lines.append(f"  {number}. {step['skill']}: {detail}")
    return lines + [f"  {problem}" for problem in _problems(preview)]


def _with_place(step: dict[str, Any], role: str) -> str | None:
    if not (step[role] and step[f"{role}_m"]):
        return step[role]
    place = ", ".join(f"{value:.3f}" for value in step[f"{role}_m"])
    return f"{step[role]} ({place} m, give or take {100 * step[f'{role}_sigma_m']:.0f} cm)"


def _remember(arguments: argparse.Namespace) -> Report:
    from ragu_core.perception.camera_locator import NO_BODY
    from ragu_core.perception.drawing import save_pictures
    from ragu_core.perception.remembering import remember
    from ragu_core.robot.kinematics import Kinematics
    from ragu_tools.looking.sources import hardware_settings, read_picture

    name, body, table_m = _as_in_a_task(arguments.remember), NO_BODY, 0.0
    is_photograph = arguments.source and Path(arguments.source).suffix.lower() in _PHOTOGRAPHS
    if not (is_photograph or (arguments.source and arguments.at)):
        raise InputError("--remember needs a photograph, or a SOURCE of frames and --at a pixel")
    from ragu_core.perception.segmenter import Segmenter
    from ragu_core.perception.showing import as_frame, shown_at

    settings = hardware_settings(changes_from(arguments), arguments.config).perception
    if is_photograph:
        frame = as_frame(read_picture(Path(arguments.source).expanduser()))
    else:
        moment = _moment(arguments)
        first = moment.settings.perception.camera_names()[0]
        if first not in moment.views:
            raise InputError(f"--at is a pixel of camera {first}, which sent no frame")
        (frame, joints), table_m = moment.views[first], moment.robot.table_height_m
        if joints is not None:
            body = Kinematics(moment.robot).capsules(joints)
    shown = shown_at(name, frame, arguments.at, Segmenter(settings.segmenter), body, table_m)
    if arguments.output:
        save_pictures([shown.picture], arguments.output)
    count = remember(path := settings.remembered_file(), shown)
    text = f"remembered the {name} in {path}: {count} picture{'s' if count > 1 else ''}"
    text += "; a graph that is running learns of it when it next starts"
    return Report({"remembered": name, "pictures": count, "file": str(path)}, printable(text))


def _forget(arguments: argparse.Namespace) -> Report:
    from ragu_core.perception.remembering import forget
    from ragu_tools.looking.sources import hardware_settings

    settings = hardware_settings(changes_from(arguments), arguments.config).perception
    forget(settings.remembered_file(), name := _as_in_a_task(arguments.forget))
    return Report({"forgotten": name}, printable(f"forgot the {name}"))


def _as_in_a_task(name: str) -> str:
    """The words that a task would give for that name. It must read as one plain name."""
    from ragu_core.tasks.reading import read_task

    bare = re.sub(r"(?i)^\s*(the|an?|my)\s+", "", name)
    try:
        (step,) = read_task(f"put the {bare} on the spot at 1,1")
    except ValueError:  # also an InputError
        step = None
    if not (step and step.object and step.object == step.object.bare and not step.object.pixel):
        raise InputError(f"a task would not read {name[:60]!r} as one name; try 'blue widget'")
    return step.object.words
