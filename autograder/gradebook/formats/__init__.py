"""To add an LMS's gradebook, subclass `GradebookFormat` in a new module and add it to `GRADEBOOK_FORMATS`."""

from autograder.gradebook.formats.base import GradebookFormat
from autograder.gradebook.formats.blackboard import BlackboardFormat
from autograder.gradebook.formats.brightspace import BrightspaceFormat
from autograder.gradebook.formats.canvas import CanvasFormat
from autograder.gradebook.formats.moodle import MoodleFormat

# The first that matches is used. A table that matches none is a plain roster.
GRADEBOOK_FORMATS: tuple[type[GradebookFormat], ...] = (BrightspaceFormat, BlackboardFormat, MoodleFormat, CanvasFormat)
