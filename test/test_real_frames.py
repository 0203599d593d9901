"""`ragu look` with its default settings on real RGB-D frames, whose labels are model-labelled.

A few frames by default. With RAGU_TEST_ALL_FRAMES=1 it scores them all, which takes about ten
minutes; add `-s` to see the counts.
"""

import csv
import json
import os
from itertools import groupby

import numpy as np
import pytest

ALL = bool(os.environ.get("RAGU_TEST_ALL_FRAMES"))
RIGHT_M, GROSS_M, CLEARANCE_M = 0.03, 0.06, 0.035
# The same things stand in each group's frames.
SETS = (("deepim", "ycbv", "graspnet"), ("m2t2",), ("osd",), ("cleargrasp",))
ANOTHER_OF_THE_NAME = {("deepim_2", "jello box")}


@pytest.fixture
def frames(real_data):
    return real_data / "real_frames"


@pytest.fixture
def look(ragu, frames):
    def run(frame, *arguments):
        result = ragu("look", frames / frame, *arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def rows_of(frames, kind, few):
    with (frames / "tasks.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["kind"] == kind]
    return [row for row in rows if ALL or row["frame"] in few]


def scored(look, rows, words):
    """Each task's worse error and that place's stated uncertainty. NaN if it was refused."""
    results = []
    for frame, group in groupby(rows, lambda row: row["frame"]):
        asked = list(group)
        answers = look(frame, *(f"--task={words(row)}" for row in asked))["tasks"]
        for row, answer in zip(asked, answers, strict=True):
            if answer["refused"] or row["grasp_xyz"] == "absent":
                results.append((np.nan if answer["refused"] else np.inf, np.nan))
                continue
            (step,) = answer["steps"]
            grasp, release = (
                np.array(row[f"{r}_xyz"].split(","), float) for r in ("grasp", "release")
            )
            top = release - [0, 0, CLEARANCE_M]
            of_object = np.linalg.norm(step["object_m"] - grasp), step["object_sigma_m"]
            of_place = np.linalg.norm(step["destination_m"] - top), step["destination_sigma_m"]
            results.append(max(of_object, of_place))
    return np.transpose(results)


def shares(capsys, title, errors_m):
    right, gross = (errors_m <= RIGHT_M).sum(), (errors_m > GROSS_M).sum()
    refused, count = np.isnan(errors_m).sum(), len(errors_m)
    with capsys.disabled():
        print(f"\n{title}: of {count}, {right} right, {refused} refused, {gross} over 6 cm")
    return right / count, gross / count


def test_what_is_pointed_at_is_located_and_the_larger_errors_are_the_less_sure(
    look, frames, capsys
):
    rows = rows_of(frames, "words", ("lingbot_2", "m2t2_2", "osd_63"))
    form = "put the thing at {object_pixel} in the thing at {destination_pixel}"
    errors_m, sigmas_m = scored(look, rows, form.format_map)
    right, gross = shares(capsys, "pointing", errors_m)
    assert right >= 0.9
    assert gross <= 0.02
    assert (errors_m < 3 * sigmas_m).mean() >= 0.9
    if ALL:
        assert np.corrcoef(errors_m, sigmas_m)[0, 1] > 0.2


def test_what_is_named_is_located_or_refused(look, frames, capsys):
    errors_m, _ = scored(look, rows_of(frames, "words", ("m2t2_2",)), lambda row: row["task"])
    right, gross = shares(capsys, "words", errors_m)
    assert right >= 0.7
    assert gross <= 0.03


def test_what_is_absent_is_refused(look, frames, capsys):
    rows = rows_of(frames, "words-absent", ("ycbv_2",))
    errors_m, _ = scored(look, rows, lambda row: row["task"])
    assert shares(capsys, "absent", errors_m)[1] <= 2 / 21


def test_one_of_several_is_refused_until_the_task_says_which(look):
    tasks = (f"--task=put the {name} in the bowl" for name in ("bottle", "back bottle"))
    vague, exact = look("m2t2_0", *tasks)["tasks"]
    assert "things could be the bottle" in vague["refused"]
    assert np.linalg.norm(exact["steps"][0]["object_m"] - np.array([0.575, 0.029, 0.08])) < RIGHT_M


def test_what_was_shown_once_is_found_in_other_frames(look, frames, capsys):
    places = {}
    for file in sorted(frames.glob("*/frame.json")):
        frame = file.parent.name
        for label in json.loads(file.read_text())["objects"]:
            group = next((each for each in SETS if frame.startswith(each)), frame)
            if (frame, label["words"]) not in ANOTHER_OF_THE_NAME:
                places.setdefault((group, label["words"]), []).append((frame, label))
    errors_m = []
    for number, ((_, words), ((frame, label), *others)) in enumerate(places.items()):
        if not others or not (ALL or words == "spam can"):
            continue
        look(frame, f"--remember=gizmo{number}", "--at={},{}".format(*label["pixel"]))
        for other, there in others:
            task = f"--task=put the gizmo{number} on the table"
            found_m = look(other, task)["tasks"][0]["steps"][0]["object_m"] or [np.nan] * 3
            errors_m.append(np.linalg.norm(np.subtract(found_m, there["grasp"])))
    right, gross = shares(capsys, "shown once", np.array(errors_m))
    assert right >= 0.85
    assert gross <= 0.03
