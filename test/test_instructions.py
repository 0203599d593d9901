"""What a task's words, or its steps in YAML, are taken to mean."""

import csv
import random

import pytest

from ragu_core.configuration import configure, shipped_file, shipped_names
from ragu_core.errors import InputError
from ragu_core.perception.references import Qualifier, Reference
from ragu_core.schema import read_yaml
from ragu_core.tasks.reading import read_task
from ragu_core.tasks.reading.sentences import read_words
from ragu_core.tasks.step import Step, Wording


def named(reference):
    if reference.pixel:
        return f"{reference.words}@{reference.pixel[0]},{reference.pixel[1]}"
    which = [
        " ".join([each.kind, *map(named, each.related)])
        for each in reference.qualifiers
        if each.kind != "any"
    ]
    member = f"#{reference.member[0]}" if reference.member else ""
    return reference.words + "".join(f"({each})" for each in which) + member


def meaning(text):
    steps = []
    for step in read_task(text):
        thing, place = (each and named(each) for each in (step.object, step.destination))
        skill = None if step.skill == "pick-and-place" else step.skill
        steps.append(" ".join(filter(None, (skill, thing, step.relation, place, step.joint))))
    return "; ".join(steps)


UNDERSTOOD = """\
Put the banana in the bowl. = banana in bowl
place a banana into the bowl, please = banana in bowl
PICK THE RED CUP UP AND PLACE IT ON THE TRAY = red cup on tray
Grab the lime. Drop it in the jug. = lime in jug
grab the lime, lift it, move it to the crate and let go = lime in crate
pick up the green peg and put the peg in the tin = green peg in tin
put lemon on saucer = lemon on saucer
put the thing at 412,230 in the bowl = thing@412,230 in bowl
put the banana on the spot at 100,300 = banana on spot@100,300
move the block from the shelf to the plate = block(on shelf) on plate
take the peg out of the tin and leave it on the desk = peg(in tin) on desk
pick up the jug on the mat and put it on the tray = jug(on mat) on tray
put the sock on the stool into the hamper = sock(on stool) in hamper
put the sock on the table in the hamper = sock(on table) in hamper
put the wok on the stove on the mat = wok(on stove) on mat
put the jug between the tin and the lamp on the tray = jug(between tin lamp) on tray
put the jug at the back on the leftmost mat = jug(back) on mat(left)
put the smaller jug in the top drawer of the dresser = jug(smallest) in drawer(top)(part-of dresser)
put the red peg on the blue one = red peg on blue peg
put the jug on the left mat and the tin on the right one = jug on mat(left); tin on mat(right)
put the jar with the red lid in the crate = jar with red lid in crate
put the black and white sock in the crate = black and white sock in crate
put the bag of nuts in the crate = bag of nuts in crate
put the scissors in the crate = scissors in crate
put the knife next to the toaster = knife next-to toaster
put the knife on the table beside the toaster = knife next-to toaster
move the jug to the left of the lamp = jug left-of lamp
put the jug in front of the lamp = jug in-front-of lamp
slide the jug behind the lamp = push jug behind lamp
put both knives in the crate = knife#0 in crate; knife#1 in crate
put the lime, the fig and the orange in the wok = lime in wok; fig in wok; orange in wok
put the lime in the wok and then put the fig on the mat = lime in wok; fig on mat
open the drawer = open drawer sliding
push the bottom drawer shut = close drawer(bottom) sliding
fully open the drawer = open drawer sliding
close the drawer all the way = close drawer sliding
move the peg out of the tin and put it on the mat = peg(in tin) on mat
open the fridge = open fridge hinged
close the microwave = close microwave hinged
open the sliding door = open sliding door sliding
open the left drawer and put the peg inside = open drawer(left) sliding; peg in drawer(left)
put the peg in the top drawer and shut the drawer = peg in drawer(top); close drawer(top) sliding
put the jug in the fridge and close it = jug in fridge; close fridge hinged
open the fridge door and put the jug in it = open fridge door hinged; jug in fridge
switch on the scale and put the fig on it = policy; fig on scale
wipe the table with the sponge = wipe sponge table
wipe up the crumbs = wipe crumbs
use the rag to clean the tray = wipe rag tray
pick up the rag and wipe the tray = wipe rag tray
"""


@pytest.mark.parametrize("line", UNDERSTOOD.splitlines())
def test_an_instruction_means_what_a_person_would_take_it_to(line):
    text, meant = line.split(" = ")
    assert meaning(text) == meant


@pytest.mark.parametrize(
    "text",
    [
        "turn on the lamp",
        "unhook the towel and put it in the crate",
        "pick up the jug and pour it into the wok",
        "pick up the jug on the mat",
        "take the lid off the jar",
        "move the jug to the right",
        "move the jug to the right on the tray",
        "move the jug on the tray to the right",
        "put the jug on the front left of the lamp",
        "put the jug in the corner of the table",
        "put the jug upside down on the mat",
        "put the jug 5 cm behind the lamp",
        "put the pegs in the tin",
        "put the jug between the tin and the lamp",
        "move the tap to the middle of the sink",
        "slide the peg on top of the jug",
        "open the jar",
        "open the drawer halfway",
        "clean up the desk",
        "use the rag to polish the tray, then put the rag in the crate",
        "hand the cube from the right arm to the left",
    ],
)
def test_what_no_skill_does_is_left_whole_to_the_policy(text):
    assert read_task(text) == (Step("policy", text),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "say it like"),
        ("dance", "say it like"),
        ("mets la banane dans le bol", "say it like"),
        ("plase the jug on the mat", "did you mean 'place'"),
        ("put the jug on the mat in the crate", "unclear whether"),
        ("move the jug to the lamp", "in, on or next to"),
        ("put the jug in the jug", "which jug is which"),
        ("put it in the crate", "what to move"),
        ("put the left one in the crate", "name it"),
        ("put the mat on the tray and put the jug on it", "what 'it' is"),
        ("put the jug or the tin on the mat", "what to move where"),
        ("put the jug in the crate close lid", "what to move where"),
        ("don't put the jug on the mat", "only what to do"),
        ("close the drawer after you put the peg in the tin", "in the order"),
        ("close the door at 10,10", "has to be named"),
        pytest.param("put " * 10**5, "longer than 2000", id="long"),
        pytest.param("open the drawer. " * 21, "from 1 to 20", id="many"),
        ("[]", "from 1 to 20"),
        ("{steps: [open the drawer], version: 2}", "version"),
        ("[{skill: opne, object: drawer}]", "step 1 of the task: unknown skill 'opne'"),
        ("[open the drawer, {skill: push, object: jug}]", "step 2 of the task: push needs"),
        ("[{skill: open, object: hatch}]", "joint: sliding"),
        ("[{skill: open, object: drawer, destination: mat}]", "takes no `destination`"),
        ("[{skill: open, object: drawer and close it}]", "does not name one object"),
        ("[[open the drawer]]", "expected words"),
        ("[open the drawer", "as YAML"),
    ],
)
def test_an_unclear_task_is_refused_in_one_line(text, cause):
    with pytest.raises(InputError) as refusal:
        read_task(text)
    assert cause in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_each_step_has_a_whole_instruction_and_its_own_arm():
    steps = read_task(
        "With the left arm, open the top drawer. Pick up the peg with your right hand and put it "
        "inside, then close it."
    )
    assert [(step.words, step.arm) for step in steps] == [
        ("open the top drawer", "left"),
        ("put the peg in the top drawer", "right"),
        ("close the top drawer", None),
    ]
    drawer = Reference("drawer", (Qualifier("top"),), form="furniture")
    assert steps[0].object == steps[1].destination == steps[2].object == drawer


def test_a_cup_is_any_cup_and_the_cup_is_not():
    assert read_task("put a cup on the mat")[0].object == Reference("cup", (Qualifier("any"),))
    assert read_task("put the cup on the mat")[0].object == Reference("cup")


def test_a_new_skill_brings_its_own_verbs():
    (step,) = read_words("poke the left button", [Wording("press", "object", ("poke",))])
    assert (step.skill, named(step.object)) == ("press", "button(left)")


def test_every_scenes_task_is_read_and_reaches_the_policy_unchanged():
    for scene in shipped_names("scene"):
        task = read_yaml(shipped_file("scene", scene))["task"]
        steps = read_task(configure({"task": task}).task)
        assert len(steps) > 1 or steps[0].words == task


def test_shuffled_words_are_read_or_refused_and_no_name_holds_a_clause():
    rng = random.Random(0)
    sentences = [line.split(" = ")[0].lower().split() for line in UNDERSTOOD.splitlines()]
    for _ in range(2000):
        first, second = rng.sample(sentences, 2)
        text = " ".join(first[: rng.randint(1, len(first))] + second[rng.randint(0, 4) :])
        try:
            steps = read_task(text)
        except InputError:
            continue
        for reference in (each for step in steps for each in (step.object, step.destination)):
            for thing in reference.mentioned() if reference else ():
                assert not {"put", "it", "then", "the", "in", "on"} & {*thing.words.split()}, text


STEPS = """\
version: 1
steps:
  - open the drawer
  - skill: pick-and-place
    object: the left jug
    relation: on
    destination: mat
    arm: right
  - {skill: close, object: hatch, joint: hinged, words: swing the hatch to}
  - {skill: policy, words: dance}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_steps_becomes_one_line_that_needs_no_file(tmp_path, encoding):
    (file := tmp_path / "steps.yaml").write_bytes(STEPS.replace("\n", "\r\n").encode(encoding))
    line = configure({"task": str(file)}).task
    file.unlink()
    assert "\n" not in line
    assert read_task(line) == read_task(STEPS)
    assert meaning(line) == "open drawer sliding; jug(left) on mat; close hatch hinged; policy"
    assert [(step.words, step.arm) for step in read_task(line)][1:] == [
        ("put the left jug on the mat", "right"),
        ("swing the hatch to", None),
        ("dance", None),
    ]


def test_a_settings_file_may_hold_the_steps_itself(tmp_path):
    (file := tmp_path / "my.yaml").write_text("task:\n  - open the drawer\n  - turn on the lamp\n")
    assert meaning(configure({}, file=file).task) == "open drawer sliding; policy"


def test_real_instructions_keep_their_names_and_none_is_glued(real_data):
    with (real_data / "task_phrases.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    guided = 0
    for row in rows:
        steps = read_task(row["text"])
        guided += any(step.skill != "policy" for step in steps)
        if row["verdict"] == "right" and row["category"] == "pick-and-place":
            (step,) = steps
            assert row["name1"].removeprefix("one ") == step.object.words
            assert row["name2"] == step.destination.words
        if "direction" in row["note"]:
            assert [step.skill for step in steps] == ["policy"]
        for reference in (each for step in steps for each in (step.object, step.destination)):
            assert not reference or not {"the", "it", "to"} & {*reference.words.split()}
    assert guided >= 45
