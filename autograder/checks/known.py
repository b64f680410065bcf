"""Known answers to a question, right and wrong. They audit the checks, and the wrong ones provide hints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

KNOWN_ANSWER_MODULES = ("alternatives", "mistakes")


@dataclass(frozen=True, eq=False)
class KnownAnswer:
    question: str
    name: str
    answer: Any
    is_right: bool
    hint: str = ""


_collected_answers: ContextVar[list[KnownAnswer] | None] = ContextVar("known_answers", default=None)


@contextmanager
def collect_known_answers() -> Iterator[list[KnownAnswer]]:
    """Yield a list that receives each answer that is declared inside."""
    answers: list[KnownAnswer] = []
    token = _collected_answers.set(answers)
    try:
        yield answers
    finally:
        _collected_answers.reset(token)


def mistake[F: Callable[..., Any]](question: str, hint: str = "") -> Callable[[F], F]:
    """Declare a wrong answer. A student whose answer behaves like it gets `hint`."""
    return lambda answer: _declare_answer(KnownAnswer(question, answer.__name__, answer, is_right=False, hint=hint))


def alternative[F: Callable[..., Any]](question: str) -> Callable[[F], F]:
    """Declare another right answer, which must earn full marks."""
    return lambda answer: _declare_answer(KnownAnswer(question, answer.__name__, answer, is_right=True))


def _declare_answer(known: KnownAnswer) -> Any:
    if (answers := _collected_answers.get()) is not None:
        answers.append(known)
    return known.answer
