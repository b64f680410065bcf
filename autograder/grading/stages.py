"""Grading a question in four stages: run the checks, retry with substitutes, diagnose, build the result."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autograder.checks.known import KnownAnswer
from autograder.client.rpc_client import RpcClient
from autograder.client.substitutes import Substitutes
from autograder.grading.answer_key import AnswerKey
from autograder.grading.fairness import FairnessVerifier
from autograder.grading.figure_images import attach_figure
from autograder.grading.fingerprint import compute_fingerprint
from autograder.grading.hints import HintMatcher
from autograder.grading.substitution import NO_SUBSTITUTION, SubstitutionPlan, order_by_dependency, plan_substitutions
from autograder.results import QuestionResult
from autograder.rpc.response_cache import ResponseCache
from autograder.runner.check_results import build_check_results
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import PreparedCheck, Verdicts, count_earned_points
from autograder.runner.shrinking import shrink_first_failure
from autograder.sandbox.session import WorkerSession


@dataclass(frozen=True)
class Attempt:
    """The verdicts of one run of a question's checks."""

    question: str
    verdicts: Verdicts
    plan: SubstitutionPlan = NO_SUBSTITUTION
    substituted_names: tuple[str, ...] = ()  # the plan's functions that the student's code called
    is_exact: bool = True  # no object crossed to or from a substitute
    mistake: KnownAnswer | None = None
    fingerprint: str = ""

    @property
    def has_failed(self) -> bool:
        return any(self.verdicts.values())


@dataclass(frozen=True)
class QuestionGrader:
    key: AnswerKey
    hint_matcher: HintMatcher
    fairness_verifier: FairnessVerifier
    substitute_cache: ResponseCache
    student_session: WorkerSession
    solution_session: WorkerSession  # serves the substitutes, so that the solution never enters the student's process

    def grade_questions(self, questions: dict[str, list[PreparedCheck]]) -> tuple[list[QuestionResult], list[str]]:
        """Return each question's result, and the messages of any grader errors."""
        results: dict[str, QuestionResult] = {}
        errors: list[str] = []
        for name in order_by_dependency(self.key.assignment.outline, self.student_session.program, [*questions]):
            checks = questions[name]
            runnable = [prepared for prepared in checks if not prepared.error]
            has_failed = {earlier: bool(result.first_failure) for earlier, result in results.items()}
            attempt = self.run_around_hung_functions(name, runnable, has_failed)
            attempt = attempt or self.retry_with_substitutes(self.run_checks(name, runnable), has_failed)
            attempt = self.diagnose_failure(attempt)
            result, question_errors = self.build_result(attempt, checks)
            results[name] = self.student_session.refusal_log.end_question(result)
            errors += question_errors
        return [results[name] for name in questions], errors

    def run_checks(
        self, question: str, checks: list[PreparedCheck], plan: SubstitutionPlan = NO_SUBSTITUTION
    ) -> Attempt:
        with self._open_runner(question, plan) as runner:
            verdicts = runner.run_checks(checks)
        if runner.substitutes is None:
            return Attempt(question, verdicts)
        return Attempt(
            question, verdicts, plan, tuple(sorted(runner.substitutes.called_names)), runner.substitutes.is_exact
        )

    def retry_with_substitutes(self, first_attempt: Attempt, has_failed: Mapping[str, bool]) -> Attempt:
        """Return the best attempt."""
        if not first_attempt.has_failed:
            return first_attempt
        best, question, session = first_attempt, first_attempt.question, self.student_session
        plans = plan_substitutions(self.key.assignment.outline, session.program, question, has_failed)
        suspects: set[str] = set()
        for plan in plans:
            with session.stop_slow_calls_early(suspects):
                retry = self.run_checks(question, [*best.verdicts], plan)
            if session.budget.is_spent:  # it hangs with substitutes too, so the loop is its own
                suspects = session.hung_functions & {question}
            gain = round(count_earned_points(retry.verdicts) - count_earned_points(best.verdicts), 9)
            # On a tie, the first retry is the better one to explain, because it shows this function's own fault.
            wins_tie = plan is plans[0] and retry.is_exact
            if retry.substituted_names and (gain > 0 or (gain == 0 and wins_tie)):
                best = retry
            if not best.has_failed:
                break
        return best

    def run_around_hung_functions(
        self, question: str, checks: list[PreparedCheck], has_failed: Mapping[str, bool]
    ) -> Attempt | None:
        """If `question` uses a function that has hung, return its best attempt without waiting for that again."""
        session = self.student_session
        if not session.hung_functions:
            return None
        plans = plan_substitutions(self.key.assignment.outline, session.program, question, has_failed)
        used_names = {name for plan in plans for name in plan.names}
        if not used_names & session.hung_functions:
            return None
        attempts = [self.run_checks(question, checks, plans[0])]
        # The answer may be right only with the student's own function, if that hangs on other inputs alone.
        with session.stop_slow_calls_early(session.hung_functions & {question, *used_names}):
            for plan in [NO_SUBSTITUTION, *plans[1:]]:
                if attempts[-1].has_failed:
                    attempts.append(self.run_checks(question, checks, plan))
        return max(attempts, key=lambda attempt: round(count_earned_points(attempt.verdicts), 9))

    def diagnose_failure(self, attempt: Attempt) -> Attempt:
        """Match a known mistake, shrink the first failure, render its figure and fingerprint. No score changes."""
        if not attempt.has_failed:
            return attempt
        with self._open_runner(attempt.question, attempt.plan) as runner:
            mistake = self.hint_matcher.find_mistake(runner, attempt.verdicts)
            verdicts = attach_figure(runner, shrink_first_failure(runner, attempt.verdicts))
            fingerprint = self._compute_fingerprint(runner, attempt)
        return replace(attempt, mistake=mistake, verdicts=verdicts, fingerprint=fingerprint)

    def _compute_fingerprint(self, runner: CheckRunner, attempt: Attempt) -> str:
        if any(failure and not failure.is_wrong_result for failure in attempt.verdicts.values()):
            return ""
        # These calls count for nothing, so one that is slow must not affect how later questions are run.
        hung_functions = set(self.student_session.hung_functions)
        fingerprint = compute_fingerprint(runner, attempt.question, attempt.verdicts)
        self.student_session.hung_functions = hung_functions
        return fingerprint

    def build_result(self, attempt: Attempt, checks: list[PreparedCheck]) -> tuple[QuestionResult, list[str]]:
        verdicts: Verdicts = {
            prepared: prepared.error
            or self.fairness_verifier.verify_failure(prepared, attempt.verdicts[prepared], self.solution_session)
            for prepared in checks
        }
        errors = [failure.message for failure in verdicts.values() if failure and failure.outcome == "error"]
        result = QuestionResult(
            attempt.question,
            build_check_results(verdicts),
            substituted_names=attempt.substituted_names,
            fingerprint=attempt.fingerprint,
        )
        if attempt.mistake:
            result = replace(result, mistake=attempt.mistake.name, hint=attempt.mistake.hint)
        return result, errors

    @contextmanager
    def _open_runner(self, question: str, plan: SubstitutionPlan) -> Iterator[CheckRunner]:
        session, outline = self.student_session, self.key.assignment.outline
        if not plan.names:
            yield CheckRunner(session, self.key.reference, self.key.pass_cache)
            return
        self.solution_session.begin_question()
        functions = {name: RpcClient(self.solution_session, name).get_substitute(name) for name in plan.names}
        substitutes = Substitutes(functions, self.substitute_cache)
        if question in outline.parameters or question in outline.classes:
            session.set_substitutes(plan.names, question, adapts_containers=plan.adapts_containers)
            yield CheckRunner(session, self.key.reference, self.key.pass_cache, substitutes)
            session.set_substitutes((), question)
            return
        # A variable gets its value while the program loads, so that is when the substitutes must be in effect.
        session.stop()  # a submission gets one worker's memory at a time
        with WorkerSession(
            session.assignment, session.program, session.launcher, session.deadline, question
        ) as new_session:
            new_session.set_substitutes(plan.names, question)
            yield CheckRunner(new_session, self.key.reference, self.key.pass_cache, substitutes)
