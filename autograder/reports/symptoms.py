"""The wording of what a group of failures has in common: "205 students raise IndexError on `search(0, [])`"."""

from dataclasses import replace
from typing import Literal, NamedTuple

from markupsafe import Markup

from autograder.analysis.failures import Symptom
from autograder.reports.markup import escape_controls, render_message

MAX_QUOTED_CHARACTERS = 160


class Phrase(NamedTuple):
    text: str
    style: Literal["text", "code", "call", "message"] = "text"


def render_symptom(symptom: Symptom, student_count: int) -> Markup:
    """Return a sentence about `student_count` students, with long values abbreviated."""
    phrases = [Phrase(f"{student_count:,} student{'' if student_count == 1 else 's'} ")]
    phrases += _list_phrases(symptom, is_plural=student_count != 1)
    return Markup().join(map(_render_phrase, phrases))


def format_result(symptom: Symptom) -> str:
    """Return what one student's code does on `symptom.call`, in full: "raises IndexError"."""
    return "".join(phrase.text for phrase in _list_phrases(replace(symptom, call=""), is_plural=False))


def _list_phrases(symptom: Symptom, *, is_plural: bool) -> list[Phrase]:
    phrases = _describe_outcome(symptom, is_plural=is_plural)
    if symptom.actual_role:
        phrases.append(Phrase(f" as {symptom.actual_role}"))
    if symptom.call:
        phrases += [Phrase(" on "), Phrase(symptom.call, "call")]
    if symptom.expected:
        phrases += [Phrase(" (expected "), Phrase(symptom.expected, "code"), Phrase(")")]
    if symptom.substituted_names:
        phrases += [Phrase(", with the solution's "), Phrase(", ".join(symptom.substituted_names), "code")]
    if symptom.message:
        phrases += [Phrase(": "), Phrase(symptom.message, "message")]
    return phrases


def _describe_outcome(symptom: Symptom, *, is_plural: bool) -> list[Phrase]:
    ending, have = ("", "have") if is_plural else ("s", "has")
    match symptom.category:
        case "exception":
            return [Phrase(f"raise{ending} {symptom.exception}")]
        case "value" if symptom.actual:
            return [Phrase(f"give{ending} "), Phrase(symptom.actual, "code")]
        case "value":
            return [Phrase(f"give{ending} a wrong value")]
        case "message" if symptom.call and symptom.message:
            return [Phrase(f"fail{ending}")]
        case "message":
            return [Phrase(f"fail{ending} “"), Phrase(symptom.check_title.removesuffix(".")), Phrase("”")]
        case "terminated":
            return [Phrase(f"{'are' if is_plural else 'is'} stopped by a limit or a crash")]
        case "undefined":
            return [Phrase(f"{have} a definition that is missing, unfinished or fails to load")]
        case "not started":
            return [Phrase(f"{have} not started")]


def _render_phrase(phrase: Phrase) -> Markup:
    text = phrase.text
    if phrase.style == "call" and len(text) > MAX_QUOTED_CHARACTERS and "\n" in text:
        text = "... " + text.rpartition("\n")[2]  # the last line is the one that failed
    text = text if len(text) <= MAX_QUOTED_CHARACTERS else f"{text[:MAX_QUOTED_CHARACTERS]} ..."
    if phrase.style in ("code", "call"):
        return Markup("<code>{}</code>").format(escape_controls(text))
    return Markup('<span class="quoted">{}</span>' if phrase.style == "message" else "{}").format(render_message(text))
