"""Auditing existing suites. One test may pass on an empty answer, as one that expects False does, but not all."""

from collections.abc import Iterator

from autograder.authoring.starter_code import StarterCode
from autograder.grading.answer_key import AnswerKey
from autograder.grading.grader import Grader
from autograder.runner.check_results import describe_for_staff
from autograder.runner.check_runner import CheckRunner
from autograder.runner.suite import Suite


def describe_suites(key: AnswerKey) -> Iterator[str]:
    """Call this after a grader has been opened, which decides where each test runs."""
    for suite in key.suites:
        reasons = suite.worker_reasons or {}
        yield f"{suite.file_name}: {len(suite.tests)} tests, {len(reasons)} of them run in the student's process"
        yield from (f"  {test_id} runs there because it {reason}" for test_id, reason in reasons.items())
        yield from (f"  {test_id} is skipped on the solution, so it is not a check" for test_id in suite.skipped_ids)


def audit_known_answers(key: AnswerKey) -> Iterator[str]:
    """Yield each alternative that fails a suite, and each mistake that only a suite could catch and none does."""
    checks = [prepared for prepared in key.prepare_all_checks() if isinstance(prepared.check.group, Suite)]
    for known in key.known_answers if checks else []:
        has_own_checks = any(check.group is None for check in key.questions.get(known.question, []))
        if known.question in key.assignment.settings.scripts or (has_own_checks and not known.is_right):
            continue
        session = key.create_session({known.question: known.answer})
        with session.isolate_student_code():
            verdicts = CheckRunner(session).run_checks(checks)
        failures = [(p.check, failure) for p, failure in verdicts.items() if failure and failure.outcome != "error"]
        if known.is_right and failures:
            details = f"{failures[0][0].name}:\n{describe_for_staff(*failures[0])}"
            yield f"{known.question}: the right answer `{known.name}` fails {details}"
        elif not known.is_right and not failures and not key.assignment.settings.student_tests.file:
            yield f"{known.question}: the mistake `{known.name}` gets full marks."


def audit_stub(grader: Grader) -> Iterator[str]:
    key, name = grader.key, grader.assignment.stub_module_path.name
    stub = StarterCode(key.assignment, key.get_max_points()).render_module().encode()
    result = grader.grade(lambda: {name: stub})
    scores = [
        check.outcome
        for question in result.questions
        for check, declared in zip(question.checks, key.questions[question.id], strict=True)
        if isinstance(declared.group, Suite)
    ]
    if set(scores) == {"passed"}:
        yield f"the stub {name} passes every test. It must not hold the solution, and the tests must use the module."
