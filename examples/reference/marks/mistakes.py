import solution

from autograder.checks import mistake


@mistake("letter", "A mark of exactly 70 is an A.")
def excludes_boundary(mark):
    return "B" if mark == 70 else solution.letter(mark)


@mistake("letter", "A mark above 100 must raise ValueError.")
def accepts_large_marks(mark):
    return solution.letter(min(mark, 100))


@mistake("report", "Round the mean to one decimal place.")
def does_not_round():
    marks = [int(line) for line in iter(input, "")]
    if not marks:
        raise SystemExit(1)
    print(f"{len(marks)} marks\nmean {solution.total(marks) / len(marks)}")
