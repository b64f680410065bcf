"""Finding the pairs of programs that share code which is rare in the class."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from autograder.analysis.features import Fragment, Fragments

PRIOR_WEIGHT = 2.0  # added to a program's weight, so that a little shared code cannot score highly
MIN_SCORE = 0.2
MIN_PAIR_LIMIT, MAX_PAIR_LIMIT = 50, 500  # between these, at most one pair is listed for every two programs
MAX_HOLDERS = 12  # a feature of more programs than this proposes a linear number of pairs, not all of them
CANDIDATE_COUNT = 12  # partners for each program whose score is computed
MIN_MATCH_WEIGHT = 0.03  # of two fragments' shared features, as a share of the best match's, to be shown


@dataclass(frozen=True, slots=True)
class MatchedCode:
    listing_index: int  # in `Result.code`
    first_line: int
    last_line: int
    matched_lines: tuple[int, ...]


class ScoredPair(NamedTuple):
    first: int  # the programs' indexes
    second: int
    score: float


class SimilarityIndex:
    def __init__(self, programs: Sequence[Fragments], handout_features: frozenset[int]) -> None:
        self._programs, self._handout_features = programs, handout_features
        counts = Counter(chain.from_iterable(map(self._collect_features, programs)))
        self._weights = {f: _compute_weight(count, len(programs)) for f, count in counts.items() if count > 1}
        self._shared_features: list[list[int]] = []
        self._total_weights: list[float] = []
        for features in map(self._collect_features, programs):
            shared = [feature for feature in features if feature in self._weights]
            self._shared_features.append(shared)
            self._total_weights.append(self._sum_weights(shared) + len(features) - len(shared))

    def find_pairs(self) -> list[ScoredPair]:
        """Return the pairs that score at least `MIN_SCORE`, the most similar first."""
        pairs = []
        for first, partners in self._propose_partners().items():
            features = set(self._shared_features[first])
            for second in partners:
                shared_weight = self._sum_weights(features.intersection(self._shared_features[second]))
                pairs.append(ScoredPair(first, second, self._compute_score(first, second, shared_weight)))
        listed = (pair for pair in pairs if pair.score >= MIN_SCORE)
        limit = min(max(len(self._programs) // 2, MIN_PAIR_LIMIT), MAX_PAIR_LIMIT)
        return heapq.nsmallest(limit, listed, key=lambda pair: (-pair.score, pair))

    def match_fragments(self, pair: ScoredPair) -> list[tuple[MatchedCode, MatchedCode]]:
        """Pair each fragment of the first program with the one of the second that it shares most weight with."""
        second_program = self._programs[pair.second]
        owners: dict[int, list[int]] = defaultdict(list)
        for index, (_, fragment) in enumerate(second_program):
            for feature in self._weights.keys() & fragment.features:
                if len(owners[feature]) < MAX_HOLDERS:
                    owners[feature].append(index)
        matches = []
        for first in self._programs[pair.first]:
            shared = defaultdict(list)
            for feature in first[1].features:
                for index in owners.get(feature, ()):
                    shared[index].append(feature)
            if shared:
                weight, negated_index = max((self._sum_weights(each), -index) for index, each in shared.items())
                matches.append((weight, first, second_program[-negated_index]))
        threshold = MIN_MATCH_WEIGHT * max(weight for weight, *_ in matches)
        return [
            (self._mark_lines(*first, second[1]), self._mark_lines(*second, first[1]))
            for weight, first, second in matches
            if weight >= threshold
        ]

    def _collect_features(self, program: Fragments) -> set[int]:
        return set(chain.from_iterable(fragment.features for _, fragment in program)) - self._handout_features

    def _sum_weights(self, features: Iterable[int]) -> float:
        return math.fsum(map(self._weights.__getitem__, features))  # exact, so the order of digests cannot matter

    def _compute_score(self, first: int, second: int, shared_weight: float) -> float:
        """Divide by the lighter program's weight, so that code added to a copy does not hide it."""
        return round(shared_weight / (min(self._total_weights[first], self._total_weights[second]) + PRIOR_WEIGHT), 3)

    def _propose_partners(self) -> dict[int, set[int]]:
        """Return, for each program, later programs that share the most rare features with it."""
        holders = defaultdict(list)
        for index, features in enumerate(self._shared_features):
            for feature in features:
                holders[feature].append(index)
        estimates: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for indexes, feature_count in sorted(Counter(map(tuple, holders.values())).items()):
            weight = feature_count * _compute_weight(len(indexes), len(self._programs))
            for first, second in _propose_pairs(indexes):
                estimates[first][second] += weight
        return {
            first: set(heapq.nlargest(CANDIDATE_COUNT, weights, key=weights.__getitem__))
            for first, weights in estimates.items()
        }

    def _mark_lines(self, listing_index: int, fragment: Fragment, other: Fragment) -> MatchedCode:
        shared = set(other.line_digests) - self._handout_features
        lines = zip(fragment.line_numbers, fragment.line_digests, strict=True)
        matched_lines = tuple(sorted(number for number, digest in lines if digest in shared))
        return MatchedCode(listing_index, fragment.first_line, fragment.last_line, matched_lines)


def _compute_weight(holder_count: int, program_count: int) -> float:
    """Return 1 for a feature of two programs, and nearly 0 for one that every program has."""
    return (program_count - holder_count + 1) / (program_count - 1) / (holder_count - 1)


def _propose_pairs(indexes: Collection[int]) -> Iterator[tuple[int, int]]:
    return combinations(indexes, 2) if len(indexes) <= MAX_HOLDERS else pairwise(indexes)
