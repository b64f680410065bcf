from autograder.checks import assert_avoids, assert_uses, question


@question("letter", points=1)
def test_letter(student):
    """Each mark gets its letter."""
    assert [student.letter(mark) for mark in (95, 60, 10)] == ["A", "B", "F"]


@question("total", points=2)
def test_total(student):
    """It adds the marks by recursion, without a loop."""
    assert student.total([50, 20, 5]) == 75
    assert_avoids(student, "total", "loop")
    assert_uses(student, "total", "recursion")


@question("report", points=1)
def test_report(student):
    """It prints the count and the mean."""
    student.report.run(["70", "45", ""]).assert_output(["2 marks", "mean 57.5"])


@question("report", points=1)
def test_no_marks(student):
    """Without marks, it exits with status 1."""
    student.report.run([""]).assert_exit_status(1)
