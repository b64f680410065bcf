"""Write pytest or unittest tests of `letter`, starting from `from marks import letter`.

They earn a point for each of our wrong versions that they catch, if they pass on our right ones.
"""

import pytest
from marks import letter


def test_boundaries():
    assert [letter(mark) for mark in (39, 40, 69, 70)] == ["F", "B", "B", "A"]


def test_out_of_range():
    with pytest.raises(ValueError, match=r"."):
        letter(101)
