"""The public API for authors of checks."""

from autograder.checks.compare import (
    as_array,
    as_indices,
    as_items,
    as_number,
    assert_close,
    assert_partition,
    assert_same,
)
from autograder.checks.declarations import agrees_with_reference, question
from autograder.checks.expressions import from_expression
from autograder.checks.known import alternative, mistake
from autograder.checks.scripts import script_agrees_with_reference
from autograder.checks.source_rules import assert_avoids, assert_uses
from autograder.rpc.formatting import brief, literal
from autograder.rpc.proxies import repeat

__all__ = [
    "agrees_with_reference",
    "alternative",
    "as_array",
    "as_indices",
    "as_items",
    "as_number",
    "assert_avoids",
    "assert_close",
    "assert_partition",
    "assert_same",
    "assert_uses",
    "brief",
    "from_expression",
    "literal",
    "mistake",
    "question",
    "repeat",
    "script_agrees_with_reference",
]
