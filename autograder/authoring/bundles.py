"""The Gradescope and otter zips: this package, one assignment with its solution, and pinned requirements."""

import io
import json
import shlex
import sysconfig
import zipfile
from importlib.metadata import version

from autograder.assignment.directory import PACKAGE_DIRECTORY, Assignment, read_tree
from autograder.authoring.manifest import read_staff_files
from autograder.authoring.requirements import DISTRIBUTION_NAME, list_grading_requirements

SETUP_SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
umask 022  # without Landlock, students' code imports its libraries as another user
cd /autograder/source

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3-venv libseccomp2
fi

# Gradescope's harness needs the system's Python unchanged, so grading gets a private one.
python=/autograder/python/bin/python
if [ ! -x "$python" ]; then
    bootstrap=$(mktemp -d)
    trap 'rm -rf "$bootstrap"' EXIT
    python3 -m venv "$bootstrap"
    "$bootstrap/bin/python" -m pip install --no-cache-dir py-rattler==0.30.2
    "$bootstrap/bin/python" -I autograder/platforms/install_python.py {python_version} /autograder/python "$bootstrap"
fi

"$python" -Es -m pip install --no-cache-dir --prefer-binary --root-user-action ignore --requirement requirements.txt
"$python" -Es -m compileall -q autograder
"$python" -Es -m autograder.platforms.self_test /autograder {name}
"""
RUN_SCRIPT = """\
#!/usr/bin/env bash
cd /autograder/source
# Each stage replaces the results of the previous one, so results.json is valid however this script ends.
echo '{{"score": 0, "output": "Not graded: the grader did not start, which is no fault of yours. Tell your instructor.",
       "extra_data": {{"status": "grader error", "is_look": false, "stands": false}}}}' > ../results/results.json
/autograder/python/bin/python -Es -m autograder.platforms.gradescope /autograder {name}
exit 0
"""
PLUGIN_PATH = "autograder/platforms/otter_plugin.py"


def build_gradescope_files(assignment: Assignment) -> dict[str, bytes]:
    # The pins are the versions installed here, so the image needs the same Python.
    fields = {"name": shlex.quote(assignment.name), "python_version": sysconfig.get_python_version()}
    scripts = {"setup.sh": SETUP_SCRIPT.format_map(fields), "run_autograder": RUN_SCRIPT.format_map(fields)}
    return _build_bundle(assignment, scripts)


def build_otter_files(assignment: Assignment) -> dict[str, bytes]:
    """otter loads only installed plugins, so the zip has the plugin as a wheel that its requirements name."""
    config = {
        "plugins": [{"autograder.platforms.otter_plugin.Plugin": {"assignment": assignment.name}}],
        "show_hidden": assignment.settings.gradescope.hidden_visibility != "hidden",
    }
    texts = {"otter_config.json": json.dumps(config, indent=2), "tests/README": "The plugin runs the checks.\n"}
    files = _build_bundle(assignment, texts)
    # No package index may host a local version (`+`), so only this wheel can satisfy the requirement.
    name, release = "property_autograder_otter", f"{version(DISTRIBUTION_NAME).partition('+')[0]}+bundled"
    records = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {release}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": f"{PLUGIN_PATH},,\n",
    }
    wheel = {f"{name}-{release}.dist-info/{file}": text.encode() for file, text in records.items()}
    files[f"plugin/{name}-{release}-py3-none-any.whl"] = create_zip(wheel | {PLUGIN_PATH: files[PLUGIN_PATH]})
    files["requirements.txt"] += f"--find-links plugin\n{name}=={release}\n".encode()
    return files


def create_zip(files: dict[str, bytes]) -> bytes:
    """Return a reproducible archive: the same `files` always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _build_bundle(assignment: Assignment, texts: dict[str, str]) -> dict[str, bytes]:
    package = {
        path: content
        for path, content in read_tree(PACKAGE_DIRECTORY, PACKAGE_DIRECTORY.parent).items()
        if not path.startswith("autograder/course/")  # a wheel's copy of the built-in assignments
    }
    texts = texts | {"requirements.txt": "".join(f"{line}\n" for line in list_grading_requirements(assignment))}
    return package | read_staff_files(assignment) | {path: text.encode() for path, text in texts.items()}
