"""The late penalty and the submission rate limit (the `looks` setting) on Gradescope.

Both depend on Gradescope's metadata and never on the clock, so that a regrade gives the same result.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct, field

from autograder.assignment.settings import Settings
from autograder.grading.late_policy import LatePolicy
from autograder.reports.gradescope import Json, build_adjustment, build_not_graded_notice, build_notice
from autograder.results import Lateness

AwareDatetime = Annotated[datetime, Meta(tz=True)]


class AssignmentDates(Struct):
    due_date: AwareDatetime | None = None


class User(Struct):
    assignment: AssignmentDates | None = None  # includes any extension


class PreviousSubmission(Struct):
    submission_time: AwareDatetime
    score: float | None = None
    autograder_error: bool | None = None
    results: Json | None = None  # Gradescope guarantees this only for the latest submission

    @property
    def extra_data(self) -> Json:
        """The state that `SubmissionPolicy` stored in the results.

        `is_look`: the submission counts towards the limit. `stands`: its score is a real one, not a placeholder.
        `free`: the timestamps of all earlier submissions that do not count.
        """
        return (self.results or {}).get("extra_data") or {}


class SubmissionMetadata(Struct):
    created_at: AwareDatetime | None = None
    assignment: AssignmentDates | None = None
    users: list[User] = field(default_factory=list)
    previous_submissions: list[PreviousSubmission] = field(default_factory=list)


class SubmissionPolicy:
    """Builds the results.json of one submission, given the submissions before it."""

    def __init__(self, settings: Settings, metadata: SubmissionMetadata) -> None:
        self._settings, self._metadata = settings.gradescope, metadata
        self._late_policy = LatePolicy.from_settings(settings)
        self._submitted_at = now = metadata.created_at
        self._period = timedelta(hours=self._settings.looks_period_hours)
        # On a regrade, `previous_submissions` also lists later submissions.
        history = sorted(metadata.previous_submissions, key=lambda entry: entry.submission_time)
        earlier = [entry for entry in history if now and entry.submission_time < now and not entry.autograder_error]
        self._exempt_timestamps = _find_exempt_timestamps(history, earlier)
        counted = [entry for entry in earlier if entry.submission_time.timestamp() not in self._exempt_timestamps]
        self._counted_times = [
            entry.submission_time for entry in counted if now and now - entry.submission_time < self._period
        ]
        scored = [
            entry for entry in earlier if entry.extra_data.get("stands", entry in counted) and entry.score is not None
        ]
        self._last_scored = scored[-1] if scored else None

    def check_rate_limit(self) -> str:
        """Return the message for the student if the limit is reached, otherwise an empty string."""
        if not (self._submitted_at and 0 < self._settings.looks <= len(self._counted_times)):
            return ""
        retry_at = self._counted_times[-self._settings.looks] + self._period + timedelta(minutes=1)
        retry_at = retry_at.astimezone(self._submitted_at.tzinfo)
        return f"You have no looks left: {self._describe_limit()}. Submit again from {retry_at:%Y-%m-%d %H:%M %Z}."

    def build_graded_results(self, results: Json, penalty_visibility: str) -> Json:
        """Add the late penalty and the count to `results`. The penalty reveals the total, hence its own visibility."""
        score, tests, lines = results["score"], results["tests"], [results["output"]]
        if (lateness := self._assess_lateness()) and lateness.penalty_fraction:
            reason, reduced_score = lateness.describe(), lateness.deduct_penalty(score)
            penalty = build_adjustment("Late penalty", reason, round(reduced_score - score, 6), penalty_visibility)
            score, tests = reduced_score, [build_notice("Late", reason, "visible"), *tests, penalty]
        if self._settings.looks and self._submitted_at:
            lines.append(f"This was look {len(self._counted_times) + 1}: {self._describe_limit()}.")
        state = self._build_state(results["extra_data"], is_look=True, stands=True)
        return results | {"score": score, "tests": tests, "output": "\n".join(filter(None, lines))} | state

    def build_ungraded_results(self, status: str, reason: str) -> Json:
        """Repeat the last scored results. Without any, give a labelled 0, because Gradescope requires a score."""
        if self._last_scored is None:
            results = {"score": 0, "tests": [build_not_graded_notice(reason, "visible")]}
            outcome = "The 0 is only a placeholder."
        else:
            results, outcome = self._copy_results(self._last_scored), "Your earlier result stands."
        output = f"Not graded. {reason}\n{outcome}"
        if self._settings.looks:
            output += " This used no look."
        state = self._build_state({"status": status}, is_look=False, stands=self._last_scored is not None)
        return results | {"output": output, "output_format": "text"} | state

    def _copy_results(self, submission: PreviousSubmission) -> Json:
        results = _drop_nulls(submission.results or {})
        # Gradescope shows the total unless some test is hidden.
        tests = results.get("tests") or [build_notice("Earlier result", "", self._settings.hidden_visibility)]
        return {"score": submission.score} | results | {"tests": [_drop_nulls(test) for test in tests]}

    def _build_state(self, extra_data: Json, *, is_look: bool, stands: bool) -> Json:
        state = {"is_look": is_look, "stands": stands, "free": sorted(self._exempt_timestamps)}
        return {"extra_data": extra_data | state, "stdout_visibility": "hidden"}

    def _assess_lateness(self) -> Lateness | None:
        """Gradescope's due dates replace `late.due`. A group has the latest due date of its members."""
        default_dates = self._metadata.assignment
        member_dates = [user.assignment or default_dates for user in self._metadata.users] or [default_dates]
        due_dates = [dates.due_date for dates in member_dates if dates and dates.due_date]
        policy = replace(self._late_policy, due=max(due_dates, default=None), timezone="")
        return policy.assess_lateness(self._submitted_at)

    def _describe_limit(self) -> str:
        return f"you get {self._settings.looks} in any {self._settings.looks_period_hours:g} hours"


def _find_exempt_timestamps(history: list[PreviousSubmission], earlier: list[PreviousSubmission]) -> set[float]:
    """Return the times of the submissions that do not count towards the limit."""
    # Gradescope may omit old results, so each result carries the whole list forward.
    exempt = {timestamp for entry in history for timestamp in entry.extra_data.get("free", ())}
    exempt |= {entry.submission_time.timestamp() for entry in earlier if entry.extra_data.get("is_look") is False}
    if history and "free" not in history[-1].extra_data:
        # A failed run lost the list. An exempt submission repeats the preceding score, so exempt all that do.
        preceding_scores = [0.0, *(entry.score for entry in earlier)]
        exempt |= {
            entry.submission_time.timestamp()
            for entry, preceding_score in zip(earlier, preceding_scores, strict=False)
            if not entry.extra_data and entry.score == preceding_score
        }
    return exempt


def _drop_nulls(stored: Json) -> Json:
    """Gradescope returns each unset field as null."""
    return {name: value for name, value in stored.items() if value is not None}
