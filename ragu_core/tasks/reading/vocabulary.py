"""The English that tasks are written in. Each skill's own verbs are in that skill's file."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**phrases: str) -> dict[str, str]:
    """From each comma-separated phrase to the keyword that it is listed under."""
    return {
        phrase: meaning.replace("_", "-")
        for meaning, listed in phrases.items()
        for phrase in listed.split(", ")
    }


# Verbs

GRASPING = _words("pick take grab grasp grip lift get fetch remove retrieve collect")
"""Alone, these say nothing of where the object goes: "take the cup on the tray" only takes it."""
PUSHING = _words("push slide nudge shove drag")
TRAVELLING = PUSHING | _words("move bring carry transfer shift relocate return")
"""After these, "to the left" is where the object goes, and not which destination is meant."""
VERBS = _words(
    "adjust align arrange assemble attach bend connect cut detach disconnect do draw dump erase "
    "fill flatten flick flip fold give go hang hold insert knock let lower make mix pass point "
    "pour press pull raise reach rearrange release reorient rotate rub scrape separate serve shake "
    "sort spin spread squeeze stand stir straighten stretch sweep swing swipe switch tap throw "
    "tidy tie tighten tilt topple toss touch turn twist uncap uncover unfold unhang unload unlock "
    "unpack unplug unroll unscrew unstack untie unwrap unzip use wash wave write"
)
"""Actions that no skill needs to know. Any other word is a verb if "the" or "it" follows it."""
ALSO_NOUNS = _words(
    "brush cap clean clear close cover cut dry dust empty hammer hand iron load lock mop open pack "
    "plug roll scoop screw set spray stack stand tap tie water whisk wipe wrap zip"
)
"""After "and", these begin a new step only if "the" or "it" follows."""

# Saying which object

ARTICLES = _words("the this that my your our these those")
INDEFINITE = _words("a an one any")
COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "2": 2, "3": 3, "4": 4, "5": 5}
POSITIONS = _meanings(
    left="left, leftmost",
    right="right, rightmost",
    front="front, frontmost",
    back="back, rear, backmost",
    middle="middle, center, centre, central",
    top="top, upper, topmost, uppermost, highest",
    bottom="bottom, lower, lowest, bottommost",
    largest="largest, larger, biggest, bigger",
    smallest="smallest, smaller",
)
PLACES = _meanings(
    **{"in": "in, inside, inside of, within, in the middle of, in the center of, in the centre of"},
    on="on, upon, atop, on top of, on the top of, on the middle of, on the center of",
    under="under, underneath, beneath",
    next_to="next to, beside, besides, near, near to, by, close to, adjacent to, alongside",
    left_of="left of, to the left of, to left of, on the left of, on left of",
    right_of="right of, to the right of, to right of, on the right of, on right of",
    in_front_of="in front of, infront of, in the front of, to the front of, at the front of",
    behind="behind, in back of",
    between="between, in between",
)
"""These say where an object is, or where it goes."""
GOALS = _meanings(
    **{"in": "into, in to, to the inside of"},
    on="onto, on to, to the top of",
    to="to, to the middle of, to the center of, to the centre of",
)
"""These say only where it goes."""
NEAREST = _meanings(next_to="closest to, nearest to, nearest")
SOURCES = _meanings(
    **{"in": "out of, out from, from inside, from inside of"},
    on="off, off of, off from, from on top of, from the top of, from top of, off the top of",
    next_to="from next to, from beside",
    behind="from behind",
    under="from under",
    **{"from": "from, from the middle of, from the center of"},
)
COLOURS = _words(
    "red orange yellow green blue purple pink brown black white grey gray silver gold clear beige "
    "maroon teal cream dark light"
)
SIZES = _words("big small large little tiny tall short long")
PAIRED_NAMES = ("salt and pepper", "mac and cheese", "macaroni and cheese", "half and half")
FEATURES = _words("label lid cap handle logo stripe stripes dots spots pattern sticker tape rim")
"""What "with" may add to a name, as in "the jar with the red lid"."""

# Kinds of object

TABLES = _words("table counter countertop desk floor surface tabletop worktop workbench")
CONTAINERS = _words(
    "bowl pot pan cup mug box bin basket sink drawer container jar bag bucket basin tub caddy tray "
    "compartment section microwave oven fridge refrigerator dishwasher cupboard vase glass crate "
    "carton colander strainer saucepan vessel holder trash tote toolbox lunchbox kettle pitcher "
    "jug hamper wok can tin"
)
AREAS = TABLES | _words("tray rack shelf stove stovetop sink board drawer box bin bed sofa chair")
"""So wide that "the left side of" one is a part of it, and not a place beside it."""
LARGE = _words(
    "stove stovetop sink shelf cabinet cupboard drawer microwave oven fridge refrigerator "
    "dishwasher chair sofa couch bed"
)
"""These do not fit in or on a dish, a box or a mat."""
MARKS = _words("spot place point target goal mark zone area square circle")
SUPPORTS = (
    AREAS
    | MARKS
    | _words("plate dish saucer coaster mat placemat towel cloth napkin rag burner stand scale pad")
)
PARTS = _words("drawer door shelf lid compartment section handle layer rack")
FIXTURES = _words("faucet tap lever handle knob switch button door drawer curtain spout nozzle")
"""These turn or slide where they are, and cannot be carried."""
HINGED = _words("door microwave fridge refrigerator cupboard cabinet wardrobe locker closet")
DIRT = _words("spill mess stain crumbs dirt dust water coffee liquid puddle")
ONE_PIECE = _words(
    "scissors glasses sunglasses goggles pliers tongs tweezers shears headphones earphones keys "
    "grapes chips crisps pants shorts jeans trousers lens canvas thermos doritos pringles cheerios "
    "oreos skittles noodles"
)
"""Names that look plural, but are picked up as one thing."""

# Words that are never part of a name

NO_SKILL = _words(
    "forward forwards backward backwards upward upwards downward downwards sideways leftward "
    "rightward up down away aside apart together closer further farther toward towards across "
    "along around through over above below against upright upside vertical horizontal clockwise "
    "anticlockwise counterclockwise halfway way bit twice again times cm mm centimeters inch "
    "inches degrees corner edge side end row line pile all every each some several few everything "
    "contents other another first second third fourth last closest nearest farthest furthest "
    "facing pointing there here outside arm arms hands gripper robot"
)
"""Directions, amounts, regions and sets: they ask for something that no skill can aim at."""
GRAMMAR = (
    ARTICLES
    | INDEFINITE - {"one"}
    | _words(
        "it its them they their itself me you both and or but so as than then which where is are "
        "was be has have in inside into within on onto upon atop to at by for from off out with "
        "using under underneath beneath next near beside behind between put pick take move grab "
        "placed anywhere somewhere something anything also too"
    )
)
CONDITIONS = _words(
    "not no never don't dont without except avoid avoiding unless if until till while when "
    "whenever before after instead"
)
