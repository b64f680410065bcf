"""A class's similar pairs. They are kept in the class record, and computed again only when its code may differ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.analysis.features import FeatureExtractor, read_handout_sources
from autograder.analysis.similarity import MatchedCode, SimilarityIndex
from autograder.intake.downloads import gradescope
from autograder.store.cache import compute_digest
from autograder.store.record import ClassRecord
from autograder.store.submissions import StoredSubmission

PAIRS_PROPERTY, SOURCE_PROPERTY = "similar_pairs", "similar_pairs_source"


@dataclass(frozen=True, slots=True)
class PairsSource:
    digest: str  # of the framework and the assignment
    class_version: int


@dataclass(frozen=True, slots=True)
class SimilarPair:
    first_students: tuple[str, ...]  # several if they handed in one submission as a group
    second_students: tuple[str, ...]
    score: float
    matches: tuple[tuple[MatchedCode, MatchedCode], ...]


def update_similar_pairs(record: ClassRecord, framework_digest: str) -> list[SimilarPair]:
    """Return the pairs, the most similar first. The caller holds the record's "export" lock."""
    digest = compute_digest(framework_digest, record.load_stored_assignment().files_digest)
    source = PairsSource(digest, record.load_class_version())
    if source == load_pairs_source(record):
        return load_similar_pairs(record)
    pairs = find_similar_pairs(record)
    with record.begin_transaction():
        record.save_property(PAIRS_PROPERTY, pairs)
        record.save_property(SOURCE_PROPERTY, source)
    return pairs


def load_similar_pairs(record: ClassRecord) -> list[SimilarPair]:
    return record.load_property(PAIRS_PROPERTY, list[SimilarPair]) or []


def load_pairs_source(record: ClassRecord) -> PairsSource | None:
    """Return None unless the stored pairs are of the class as it is now."""
    source = record.load_property(SOURCE_PROPERTY, PairsSource)
    return source if source and source.class_version == record.load_class_version() else None


def find_similar_pairs(record: ClassRecord) -> list[SimilarPair]:
    teams = _group_team_members(record.list_submissions())
    if len(teams) < 2:
        return []
    extractor = FeatureExtractor(read_handout_sources(record.load_assignment()))
    programs = [extractor.extract_fragments(record.load_result(students[0]).code) for students in teams]
    index = SimilarityIndex(programs, extractor.handout_features)
    return [
        SimilarPair(teams[pair.first], teams[pair.second], pair.score, tuple(index.match_fragments(pair)))
        for pair in index.find_pairs()
    ]


def _group_team_members(submissions: Sequence[StoredSubmission]) -> list[tuple[str, ...]]:
    """Gradescope lists a group's submission once for each member. The other platforms list it once."""
    teams = defaultdict(list)
    for submission in submissions:
        is_shared = submission.lms == gradescope.LMS and submission.download_names
        teams[submission.download_names if is_shared else submission.student].append(submission.student)
    return [*map(tuple, teams.values())]
