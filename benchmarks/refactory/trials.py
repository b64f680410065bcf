"""The two measurements: how much the largest groups hold, and how many planted copies are found."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from autograder.analysis.failures import LEADING_GROUP_COUNT, group_class_failures
from autograder.analysis.features import FeatureExtractor, Fragments
from autograder.analysis.similarity import SimilarityIndex
from autograder.results import Listing
from autograder.store.record import ClassRecord
from benchmarks.refactory.disguise import disguise_program

TRIAL_COUNT, CLASS_SIZE, COPY_COUNT, TOP_PAIR_COUNT = 10, 150, 20, 40


def measure_groups(output_directory: Path) -> list[object]:
    """Return the numbers of wrong answers and of groups, and the largest groups' share before and after merging."""
    with ClassRecord(output_directory) as record:
        results = [(each.student, record.load_result(each.student)) for each in record.list_submissions()]
    [groups] = group_class_failures(results).values()
    merged = [len(group.members) for group in groups]
    exact = sorted((len(members) for group in groups for members in group.members_by_symptom), reverse=True)
    shares = [f"{sum(sizes[:LEADING_GROUP_COUNT]) / max(sum(sizes), 1):.0%}" for sizes in (exact, merged)]
    return [sum(merged), len(groups), *shares]


def measure_similarity(pools: Sequence[Sequence[str]], stub: str) -> list[object]:
    """Each student hands in one program from each of `pools`. Return how many copies the trials found."""
    extractor = FeatureExtractor([stub])
    columns = []
    for copies_distinctive in (False, True):
        counts = [
            _count_found_copies(pools, extractor, random.Random(seed), copies_distinctive)
            for seed in range(TRIAL_COUNT)
        ]
        columns.append(f"{sum(counts) / TRIAL_COUNT:.1f} ({min(counts)} to {max(counts)})")
    return [*columns]


def _count_found_copies(
    pools: Sequence[Sequence[str]], extractor: FeatureExtractor, rng: random.Random, copies_distinctive: bool
) -> int:
    def extract_program(source: str) -> Fragments:
        return extractor.extract_fragments([Listing("", source)])

    sources = [*map("\n".join, zip(*(rng.sample(pool, CLASS_SIZE) for pool in pools), strict=True))]
    programs = [*map(extract_program, sources)]
    normal_forms = [frozenset(f for _, fragment in program for f in fragment.features) for program in programs]
    counts = Counter(normal_forms)
    originals = [i for i, form in enumerate(normal_forms) if counts[form] == 1 or not copies_distinctive][:COPY_COUNT]
    programs += [extract_program(disguise_program(sources[index], rng)) for index in originals]
    pairs = SimilarityIndex(programs, extractor.handout_features).find_pairs()[:TOP_PAIR_COUNT]
    planted = {(original, index) for index, original in enumerate(originals, start=CLASS_SIZE)}
    return sum((pair.first, pair.second) in planted for pair in pairs)
