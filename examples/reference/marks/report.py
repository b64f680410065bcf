"""Read one mark a line, up to an empty line. Then print, for example:

2 marks
mean 57.5

Round the mean to one decimal place. If there are no marks, exit with status 1.
"""

import sys

mark_count = mark_total = 0
while line := input("Mark: "):
    mark_count += 1
    mark_total += int(line)
if not mark_count:
    sys.exit("There are no marks.")
print(f"{mark_count} marks")
print(f"mean {mark_total / mark_count:.1f}")
