"""Size limits for the data files of a submission. A file past a limit is left out, and the student is told."""

from collections.abc import Mapping

MB = 1 << 20
MAX_DATA_FILE_BYTES = 5 * MB
MAX_DATA_TOTAL_BYTES = 20 * MB
OVERSIZED = ":oversized"  # suffix of a key whose value is why the file was left out; no real path has a colon


def find_oversized(sizes: Mapping[str, int]) -> dict[str, str]:
    """Return a message for each data file that is left out, by path. The smallest files are kept."""
    messages = {}
    total_bytes = 0
    for path, size in sorted(sizes.items(), key=lambda item: (item[1], item[0])):
        total_bytes += size
        if size > MAX_DATA_FILE_BYTES:
            reason = f"a data file may have at most {MAX_DATA_FILE_BYTES // MB} MB"
        elif total_bytes > MAX_DATA_TOTAL_BYTES:
            reason = f"the data files may have at most {MAX_DATA_TOTAL_BYTES // MB} MB in total"
        else:
            continue
        messages[path] = f"{path} ({size / MB:.1f} MB) is not available to your code during grading: {reason}."
    return messages


def get_oversized(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the message for each file that was left out of `files`, by path."""
    return {key.removesuffix(OVERSIZED): value.decode() for key, value in files.items() if key.endswith(OVERSIZED)}
