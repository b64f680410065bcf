"""`autograder audit`: right answers must pass an assignment's checks, and wrong or empty ones must not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.authoring.empty_answers import EmptyAnswer, list_empty_answers, load_stubs
from autograder.authoring.limit_usage import MeteredLocalSession, PeakUsage
from autograder.authoring.submission_audit import find_submission_problems
from autograder.authoring.suite_audit import audit_known_answers, describe_suites
from autograder.checks.known import KnownAnswer
from autograder.client.local import LocalSession
from autograder.grading.answer_key import AnswerKey
from autograder.grading.hints import HintMatcher
from autograder.runner.check_results import describe_for_staff
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import Check, Verdicts

MAX_FALSE_FAILURE_RISK = 1e-6


@dataclass
class AuditReport:
    lines: list[str] = field(default_factory=list)  # informational
    problems: list[str] = field(default_factory=list)  # each fails the audit


def audit_assignment(key: AnswerKey) -> AuditReport:
    report, hint_matcher, peaks = AuditReport(), HintMatcher(key), PeakUsage()
    # A suite's stub is graded as a submission instead, and need not even run.
    stubs = load_stubs(key) if any(_select_checks(key, question) for question in key.questions) else {}
    for question in key.questions:
        if _select_checks(key, question):
            _audit_question(key, question, stubs.get(question), hint_matcher, peaks, report)
    report.problems += [*audit_known_answers(key), *find_submission_problems(key, peaks)]
    report.lines += describe_suites(key)
    if question := key.assignment.settings.student_tests.question:
        report.lines.append(f"{question}: students' tests must catch {len(key.questions[question]) - 1} mistakes")
    report.lines.append("Largest share of each limit that a right answer uses:")
    report.lines += [f"  {usage.describe(key.assignment.settings.limits)}" for usage in peaks.by_setting.values()]
    risk = sum(prepared.false_failure_risk for prepared in key.prepare_all_checks())
    if risk:
        report.lines.append(f"Statistical checks fail a right submission with probability at most {risk:.1e}.")
    if risk >= MAX_FALSE_FAILURE_RISK:
        report.problems.append(
            f"The statistical checks' risks add up to {risk:.1e}, not less than {MAX_FALSE_FAILURE_RISK:g}."
        )
    return report


def audit_seeds(assignment: Assignment, seed_count: int) -> Iterator[str]:
    """Yield the failures of right answers on the cases of the next `seed_count` seeds."""
    for seed in range(assignment.settings.seed + 1, assignment.settings.seed + 1 + seed_count):
        key = AnswerKey(replace(assignment, settings=replace(assignment.settings, seed=seed)))
        for question in key.questions:
            problems = _list_check_errors(key, question) or _run_right_answers(key, question, PeakUsage())
            yield from (f"With seed = {seed}, {problem}" for problem in problems)


def _select_checks(key: AnswerKey, question: str) -> list[Check]:
    """Return the checks that run one by one. A group is audited as a whole."""
    return [check for check in key.questions[question] if check.group is None]


def _audit_question(
    key: AnswerKey, question: str, stub: Any, hint_matcher: HintMatcher, peaks: PeakUsage, report: AuditReport
) -> None:
    checks = _select_checks(key, question)
    alternatives, mistakes = (_select_known_answers(key, question, is_right=is_right) for is_right in (True, False))
    report.lines.append(
        f"{question}: {len(checks)} checks, {len(alternatives)} other right answers, {len(mistakes)} mistakes"
    )
    if errors := _list_check_errors(key, question):
        report.problems += errors
        return
    question_peaks = PeakUsage()
    report.problems += _run_right_answers(key, question, question_peaks)
    report.lines.append(f"  {question_peaks.by_setting['question_seconds'].describe(key.assignment.settings.limits)}")
    for usage in question_peaks.by_setting.values():
        peaks.record_usage(usage.setting, usage.amount, f"{question}: {usage.answer}")
    for mistake in mistakes:
        _audit_mistake(key, hint_matcher, mistake, report)
    is_script = question in key.assignment.settings.scripts
    empty_script = EmptyAnswer("a script that does nothing", lambda: None, checks)
    for empty in [empty_script] if is_script else list_empty_answers(key.solution[question], stub, checks):
        verdicts = _run_checks(key, empty.checks, key.create_session({question: empty.answer}))
        if passed := [each.check.name for each, failure in verdicts.items() if each.check.points and not failure]:
            report.problems.append(f"{question}: {empty.description} earns points from {', '.join(passed)}.")
    report.lines += [
        f"  {prepared.check.name} fails a right answer with probability at most {prepared.false_failure_risk:.0e}"
        for prepared in key.prepare_checks(checks)
        if prepared.false_failure_risk
    ]


def _select_known_answers(key: AnswerKey, question: str, *, is_right: bool) -> list[KnownAnswer]:
    return [known for known in key.known_answers if known.question == question and known.is_right == is_right]


def _list_check_errors(key: AnswerKey, question: str) -> list[str]:
    return [prepared.error.message for prepared in key.prepare_checks(_select_checks(key, question)) if prepared.error]


def _run_right_answers(key: AnswerKey, question: str, peaks: PeakUsage) -> list[str]:
    """Return the failures of the solution and the alternatives, and record their usage in `peaks`."""
    problems = []
    solution = KnownAnswer(question, "solution", key.solution.get(question), is_right=True)
    for known in [solution, *_select_known_answers(key, question, is_right=True)]:
        session = MeteredLocalSession(key.assignment, key.solution | {question: known.answer})
        for prepared, failure in _run_checks(key, _select_checks(key, question), session).items():
            if failure:
                details = describe_for_staff(prepared.check, failure)
                problems.append(f"{question}: the right answer `{known.name}` fails {prepared.check.name}:\n{details}")
        # The budget is sampled at intervals, but also covers a call that was interrupted at the limit.
        seconds = session.budget.spent if session.budget.is_spent else session.cpu_seconds
        peaks.record_usage("question_seconds", seconds, known.name)
        peaks.record_usage("value_mb", session.max_value_mb, known.name)
    return problems


def _run_checks(key: AnswerKey, checks: list[Check], session: LocalSession) -> Verdicts:
    prepared_checks = key.prepare_checks(checks)
    with session.isolate_student_code():
        return CheckRunner(session, key.reference).run_checks(prepared_checks)


def _audit_mistake(key: AnswerKey, hint_matcher: HintMatcher, mistake: KnownAnswer, report: AuditReport) -> None:
    session = key.create_session({mistake.question: mistake.answer})
    verdicts = _run_checks(key, _select_checks(key, mistake.question), session)
    with session.isolate_student_code():
        match = hint_matcher.find_mistake(CheckRunner(session, key.reference), verdicts)
    failures = {prepared.check: failure for prepared, failure in verdicts.items() if failure}
    caught_by = [check.name for check in failures if check.points]
    note = "  (its hint is never given: it cannot be told from others)" if mistake.hint and not match else ""
    report.lines.append(f"  {mistake.name}: caught by {', '.join(caught_by) or 'nothing'}{note}")
    subject = f"{mistake.question}: the mistake `{mistake.name}`"
    if not caught_by:
        report.problems.append(f"{subject} gets full marks.")
    elif match and match.hint != mistake.hint:
        report.problems.append(f"{subject} would get the hint of `{match.name}`.")
    for check, failure in failures.items():
        if failure.outcome == "error":
            report.problems.append(f"{subject} breaks {check.name}:\n{failure.message}")
