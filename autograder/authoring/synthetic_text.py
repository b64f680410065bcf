"""Synthetic written answers for the demo: prose, mathematics, code and figures, with some blank or identical."""

import base64
import json
import random
from typing import Any

from autograder.submission.written import PLACEHOLDER

# For each written question of `polyfit`: groups of sentences. An answer has at most one sentence from each group.
SENTENCES = (
    (
        (
            "It says almost nothing: ten coefficients can pass through any ten points, noise included.",
            r"With $d + 1 = n$ the system $Xw = y$ has an exact solution, so $\hat y_i = y_i$ however noisy $y$ is.",
            "The model is very accurate, so its error on new data will be small too.",
            "The training error only shows how well the curve *memorizes* the points.",
        ),
        (
            "- **More data** raises the training error and lowers the test error.\n- So does a **lower degree**.",
            "A ridge penalty keeps the weights small:\n\n$$\\min_w \\; \\| Xw - y \\|^2 + \\lambda \\| w \\|^2$$",
            "I would try a higher degree.",
        ),
    ),
    (
        (
            "A model of bus delays that was trained in summer is used in winter.",
            "A spam filter meets senders who change their wording once it is deployed.",
            "A sensor is calibrated in the lab, and then used outdoors.",
        ),
        (
            r"A random test set would not warn me, because it also comes from $p_\text{old}(x, y)$.",
            "A random test set would warn me, because the model has never seen it.",
        ),
    ),
)
FIGURE = """<svg xmlns="http://www.w3.org/2000/svg" width="340" height="170" font-family="sans-serif" stroke-width="2">
<path d="M40 10V140H330" fill="none" stroke="#555"/><text x="165" y="160">degree</text><text y="20">error</text>
<path d="M45 50C100 110 140 122 325 139" fill="none" stroke="#24599c"/><text x="250" y="127">train</text>
<path d="M45 40C120 125 260 125 320 15" fill="none" stroke="#b3401a"/><text x="275" y="35">test</text>
</svg>"""


def answer_in_module(module: str, rng: random.Random) -> str:
    pieces = module.split(PLACEHOLDER)
    return "".join(piece + _draw_answer(index, rng) for index, piece in enumerate(pieces[:-1])) + pieces[-1]


def answer_in_notebook(source: str, rng: random.Random) -> str:
    notebook = json.loads(source)
    cells = [cell for cell in notebook["cells"] if PLACEHOLDER in cell["source"]]
    for index, cell in enumerate(cells):
        cell["source"] = cell["source"].replace(PLACEHOLDER, _draw_answer(index, rng))
    if cells and rng.random() < 0.25:
        cells[0]["source"] += "\n\n![Error against degree](attachment:errors.svg)"
        cells[0]["attachments"] = {"errors.svg": {"image/svg+xml": base64.b64encode(FIGURE.encode()).decode()}}
    if cells and rng.random() < 0.2:
        notebook["cells"].insert(notebook["cells"].index(cells[0]) + 1, _make_code_cell())
    return json.dumps(notebook, indent=1)


def _draw_answer(question_index: int, rng: random.Random) -> str:
    groups = SENTENCES[question_index % len(SENTENCES)]
    return "\n\n".join(rng.choice(group) for group in groups[: rng.choice([0, 1, 2, 2, 2, 2, 2, 2])])


def _make_code_cell() -> dict[str, Any]:
    source = "# Full rank, so the fit is exact\nprint(np.linalg.matrix_rank(np.vander(np.linspace(0, 1, 10))))"
    outputs = [{"output_type": "stream", "name": "stdout", "text": "10\n"}]
    return {
        "cell_type": "code",
        "id": "rank",
        "metadata": {},
        "execution_count": 1,
        "source": source,
        "outputs": outputs,
    }
