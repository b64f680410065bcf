"""Grading one submission, from its files to its result record."""

from dataclasses import replace

from autograder.grading.answer_key import AnswerKey
from autograder.grading.base import BROKEN_CHECK, BaseGrader
from autograder.grading.combining import combine_answers
from autograder.grading.fairness import FairnessVerifier
from autograder.grading.hints import HintMatcher
from autograder.grading.stages import QuestionGrader
from autograder.grading.variables import VariableRetrier
from autograder.results import QuestionResult, Result
from autograder.rpc.response_cache import ResponseCache
from autograder.runner.model import Check
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import WorkerSession
from autograder.submission.answer_files import attach_answers, list_answer_listings
from autograder.submission.program import Program, read_program
from autograder.submission.selection import ProgramSelector
from autograder.submission.written import find_written_answer


class Grader(BaseGrader):
    """The grader of a module assignment."""

    key: AnswerKey

    def __init__(self, key: AnswerKey, launcher: Launcher) -> None:
        self.key, self.launcher, self.assignment = key, launcher, key.assignment
        self.selector = ProgramSelector(self.assignment)
        self.hint_matcher = HintMatcher(key)
        self.solution_program = self.build_program(self.assignment.read_solution())
        self._fairness_verifier = FairnessVerifier(key.reference)
        self._substitute_cache = ResponseCache()
        for suite in key.suites:
            suite.assign_processes(lambda: self.open_session(self.solution_program))

    def grade_files(self, files: dict[str, bytes], *, hidden: bool, deadline: float | None) -> Result:
        questions = self.key.select_checks(hidden=hidden)
        programs, notes = self.selector.select_programs(files)
        results = [self._grade_with_retries(program, questions, hidden, deadline) for program in programs]
        result = combine_answers(results, [program.get_defined_names(stubs=False) for program in programs])
        starter_programs = self.selector.starter_programs
        written = tuple(find_written_answer(question, programs, starter_programs) for question in self.key.written)
        return replace(result, notes=(*result.notes, *notes), written=written)

    def _grade_with_retries(
        self, program: Program, questions: dict[str, list[Check]], hidden: bool, deadline: float | None
    ) -> Result:
        def grade_questions(rewritten: Program, names: list[str]) -> list[QuestionResult]:
            return [*self.grade_program(rewritten, {name: questions[name] for name in names}, deadline).questions]

        result = self.grade_program(program, questions, deadline)
        if not self.assignment.outline.variables:
            return result
        retrier = VariableRetrier(self.assignment, program, grade_questions)
        results = retrier.retry_at_question({question.id: question for question in result.questions})
        if hidden:  # the solution's values are answers
            results = retrier.retry_with_values(results, self.key.solution)
        return replace(result, questions=tuple(results.values()))

    def grade_program(
        self, program: Program, questions: dict[str, list[Check]], deadline: float | None = None
    ) -> Result:
        prepared_questions = {name: self.key.prepare_checks(checks) for name, checks in questions.items()}
        with (
            self.open_session(program, deadline) as student_session,
            self.open_session(self.solution_program, deadline) as solution_session,
        ):
            question_grader = QuestionGrader(
                self.key,
                self.hint_matcher,
                self._fairness_verifier,
                self._substitute_cache,
                student_session,
                solution_session,
            )
            question_results, errors = question_grader.grade_questions(prepared_questions)
        result = Result(
            "graded",
            tuple(map(student_session.loader.log.annotate_result, question_results)),
            file=program.path,
            code=program.listings + list_answer_listings(self.assignment, program),
            notes=student_session.refusal_log.build_notes(),
        )
        if errors:
            return replace(result, status="grader error", message=BROKEN_CHECK, staff_log="\n".join(errors))
        return result

    def build_program(self, source: bytes) -> Program:
        """Return a version of the solution as a program that has the assignment's data files."""
        file_name = f"{self.assignment.name}.py" if self.key.suites else "solution.py"  # a test may inspect the stack
        program = self.selector.prepare_program(read_program(file_name, source), {})
        script = {f"{self.assignment.name}.py": source} if self.assignment.is_script else {}
        return attach_answers(self.assignment, program, self.assignment.read_answer_files() | script)

    def open_session(self, program: Program, deadline: float | None = None) -> WorkerSession:
        """Return a context manager. Its worker starts with the first request."""
        return WorkerSession(self.assignment, program, self.launcher, deadline)
