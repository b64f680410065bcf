"""Normal forms and scores of similar programs, on synthetic students."""

import random

import pytest
from conftest import get_answers

from autograder.analysis.features import FeatureExtractor, split_fragments
from autograder.analysis.similarity import MAX_HOLDERS, SimilarityIndex
from autograder.results import Listing
from benchmarks.refactory.disguise import disguise_program

ORIGINAL = """\
def score(rows, limit):
    total = 0
    seen = []
    for row in rows:
        if row[0] > limit and row not in seen:
            total += row[1] * 2 + len(seen)
            seen.append(row)
        else:
            total = total - 1
    return total
"""
EQUIVALENT_EDITS = {
    "renaming": [("total", "sum"), ("row", "item"), ("seen", "old"), ("limit", "k")],
    "comments": [("    total = 0", '    """Add up."""\n    # start\n\n    total = (0)  # zero')],
    "annotations": [("limit):", "limit: int) -> int:"), ("total = 0", "total: int = 0")],
    "reordering": [("    total = 0\n    seen = []", "    seen = []\n    total = 0")],
    "operands": [("row[0] > limit and row not in seen", "row not in seen and limit < row[0]")],
    "augmented assignment": [("total += row[1] * 2 + len(seen)", "total = len(seen) + total + 2 * row[1]")],
    "unused variables": [("    seen = []", "    seen = []\n    a = len(rows)\n    b = a + 1\n    a += b")],
    "unused loop": [("    return", "    spare = []\n    for n in range(3):\n        spare.append(n)\n    return")],
    "constant conditions": [("    return total", "    if 1 > 2:\n        rows.clear()\n    if True: return total")],
    "unreachable code": [("return total", "return total\n    rows.clear()")],
    "line endings": [("\n", "\r\n")],
    "IPython and a syntax error": [("def score", "%%time\nimport math\nx = = 1\ndef score")],
}
COMMON = "def score(rows, limit):\n    return sum(row[1] for row in rows if row[0] > limit)\n"


def collect_features(source):
    return {feature for fragment in split_fragments(source) for feature in fragment.features}


def build_index(sources, handout=""):
    extractor = FeatureExtractor([handout])
    programs = [extractor.extract_fragments([Listing("a.py", source)]) for source in sources]
    return SimilarityIndex(programs, extractor.handout_features)


def list_pairs(sources, handout=""):
    return [(pair.first, pair.second) for pair in build_index(sources, handout).find_pairs()]


@pytest.mark.parametrize("edits", EQUIVALENT_EDITS.values(), ids=EQUIVALENT_EDITS)
def test_a_disguise_leaves_the_features_unchanged(edits):
    source = ORIGINAL
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    assert collect_features(source) == collect_features(ORIGINAL) != set()


@pytest.mark.parametrize(
    ("old", "new"),
    [("> limit", "< limit"), ("total - 1", "1 - total"), ("* 2", "* 3"), ("- 1", "- 1.0"), ("append", "remove")],
)
def test_another_computation_has_other_features(old, new):
    assert collect_features(ORIGINAL.replace(old, new)) != collect_features(ORIGINAL)


@pytest.mark.parametrize(
    "source",
    [
        "x = " + " + ".join(["y"] * 2000),
        "x = 0x" + "f" * 20_000,
        "x = '\\ud800'\0",
        "match x:\n case [1, *a] | {'k': a} if a: y = None\n case None: y = f'{x!r:>{a}}'",
        "class A[T](B, k=1):\n async def f(self, *a, b=1, **c):\n  async with a as d: yield {**c, 1: d}",
        "def f():\n try: g()\n except* E as e: del e\n finally: return lambda x=1: (y := x)",
    ],
    ids=range(6),
)
def test_unusual_code_does_not_hide_the_next_definition(source):
    assert collect_features(f"{source}\n{ORIGINAL}") >= collect_features(ORIGINAL)


def test_a_common_answer_is_no_pair_but_a_rare_one_is():
    assert list_pairs([COMMON] * 20 + [ORIGINAL] * 2) == [(20, 21)]
    assert list_pairs([ORIGINAL] * 20 + [COMMON] * 2) == [(20, 21)]


def test_the_code_of_the_handout_is_no_evidence():
    sources = [ORIGINAL, f"{ORIGINAL}# mine", COMMON, ""]
    assert list_pairs(sources) == [(0, 1)]
    assert list_pairs(sources, handout=ORIGINAL) == []


def test_every_member_of_a_large_ring_is_in_a_pair():
    ring_size = 2 * MAX_HOLDERS
    copied = get_answers("polyfit").right
    source = "\n".join(sources["solution"] for sources in copied.values())
    assert {index for pair in list_pairs([source] * ring_size + [COMMON] * 200) for index in pair} == {
        *range(ring_size)
    }


def test_disguised_copies_rank_first():
    rng, right = random.Random(0), get_answers("polyfit").right
    sources = ["\n".join(rng.choice([*each.values()]) for each in right.values()) for _ in range(30)]
    own_functions = [f"def own(x):\n    return [x * {n} for _ in range(len(x) - {n}) if x[{n}]]" for n in range(30)]
    sources = [*map("\n".join, zip(sources, own_functions, strict=True))]
    copies = [disguise_program(source, rng) for source in sources[:4]]
    assert sorted(list_pairs(sources + copies)[:4]) == [(index, 30 + index) for index in range(4)]


def test_matches_align_reordered_definitions_and_omit_dead_code():
    helper = "def scale(values):\n    return [value / max(values) for value in values]\n"
    copy = helper + ORIGINAL.replace("    seen = []", "    unused = 5\n    seen = []")
    index = build_index([ORIGINAL + helper, copy, COMMON])
    [pair] = index.find_pairs()
    assert [(first.matched_lines, second.matched_lines) for first, second in index.match_fragments(pair)] == [
        ((1, 2, 3, 4, 5, 6, 7, 9, 10), (3, 4, 6, 7, 8, 9, 10, 12, 13)),
        ((11, 12), (1, 2)),
    ]
