"""Ordinary code that uses event loops, pools, databases and plots gives its usual result in every mode."""

import os
import textwrap
from contextlib import ExitStack, closing
from functools import cache

import pytest
from conftest import get_failed_questions
from fast_assignment import get_failure_message, get_fast_key, linux_only, make_module, prepend_to_solution

from autograder.grading.grader import Grader
from autograder.sandbox.launcher import Confinement, Launcher

pytestmark = linux_only
LIMITS = "[limits]\nquestion_seconds = 30\nstatement_seconds = 30\nmemory_mb = 400\n"
root_only = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can switch user")
CONFINED_MODES = [Confinement.LANDLOCK, pytest.param(Confinement.OTHER_USER, marks=root_only)]

PRELUDE = """
import asyncio, concurrent.futures, multiprocessing as mp, os, random, sqlite3, threading, time

def square(x):
    return x * x

def draw(seed):
    random.seed(seed)
    return sum(random.random() for _ in range(50_000))

def append_and_count(items):
    items.append(0)
    return len(items)

def set_offset(value):
    global offset
    offset = value

def add_offset(x):
    return x + offset

def record_square(shared, lock, x):
    with lock:
        shared[x] = x * x

def increment(counter, array, index):
    with counter.get_lock():
        counter.value += 1
    array[index] = index

def loop_forever():
    while True:
        pass

class Consumer(mp.Process):
    def __init__(self, tasks, results):
        super().__init__(daemon=True)
        self.tasks, self.results = tasks, results

    def run(self):
        for task in iter(self.tasks.get, None):
            self.results.put((mp.current_process().name == self.name, task * task))
            self.tasks.task_done()

def run_all(processes):
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]

def get_error_type(function, *args):
    try:
        function(*args)
    except Exception as error:
        return type(error).__name__
"""

# Each sets `actual`, and has the value that it gives outside the sandbox.
PROGRAMS = {
    "asyncio": (
        """
        async def compute(x):
            await asyncio.sleep(0.001)
            return await asyncio.to_thread(square, x)
        async def main():
            return await asyncio.gather(*map(compute, range(4)))
        actual = asyncio.run(main())
        """,
        [0, 1, 4, 9],
    ),
    "thread pools": (
        """
        from multiprocessing.pool import ThreadPool
        barrier = threading.Barrier(40)
        with ThreadPool(40) as pool, concurrent.futures.ThreadPoolExecutor() as executor:
            actual = len(pool.map(barrier.wait, [None] * 40, 1)), [*executor.map(square, [2, 3])]
        """,
        (40, [4, 9]),
    ),
    "sqlite file": (
        """
        first = sqlite3.connect("log.db")
        first.execute("pragma journal_mode = wal")
        with first:
            first.execute("create table calls (n)")
            first.execute("insert into calls values (7)")
        first.close()
        actual = sqlite3.connect("log.db").execute("select n from calls").fetchall()
        """,
        [(7,)],
    ),
    "process pool": (
        """
        items = [1]
        with mp.Pool(mp.cpu_count() - 1, set_offset, [10]) as pool:
            actual = [pool.map(add_offset, [1, 2]), pool.apply(append_and_count, [items]), items]
            actual += [pool.map(draw, range(4)) == [*map(draw, range(4))], get_error_type(pool.map, int, ["x"])]
        actual.append(get_error_type(mp.Pool, 0))
        """,
        [[11, 12], 2, [1], True, "ValueError", "ValueError"],
    ),
    "a pool for each call": (
        """
        actual = 0
        for method in ["spawn", "fork", "forkserver"] * 12:
            with mp.get_context(method).Pool(64) as pool:
                actual += pool.apply_async(square, [2]).get()
            with concurrent.futures.ProcessPoolExecutor(64) as executor:
                actual += sum(executor.map(square, [1]))
        """,
        180,
    ),
    "processes and queues": (
        """
        tasks, results = mp.JoinableQueue(), mp.Queue()
        consumers = [Consumer(tasks, results) for _ in range(4)]
        for consumer in consumers:
            consumer.start()
        for task in range(5):
            tasks.put(task)
        tasks.join()
        actual = sorted(results.get() for _ in range(5))
        """,
        [(True, 0), (True, 1), (True, 4), (True, 9), (True, 16)],
    ),
    "pipe": (
        """
        parent_end, child_end = mp.Pipe()
        process = mp.Process(target=child_end.send, args=["hello"])
        process.start()
        child_end.close()
        actual = parent_end.recv(), get_error_type(parent_end.recv)
        """,
        ("hello", "EOFError"),
    ),
    "shared memory": (
        """
        counter, array = mp.Value("i", 0), mp.RawArray("d", 80)
        run_all([mp.Process(target=increment, args=(counter, array, index)) for index in range(80)])
        actual = counter.value, sum(array)
        """,
        (80, 3160.0),
    ),
    "manager": (
        """
        with mp.Manager() as manager, mp.Pool(2) as pool:
            shared, lock, items, queue = manager.dict(), manager.Lock(), manager.list([5]), manager.Queue()
            pool.starmap(record_square, [(shared, lock, x) for x in range(3)])
            run_all([mp.Process(target=append_and_count, args=[items]), mp.Process(target=queue.put, args=[1])])
            actual = dict(shared), shared.values(), [*shared], list(items), queue.get(), manager.Value("i", 3).value
        """,
        ({0: 0, 1: 1, 2: 4}, [0, 1, 4], [0, 1, 2], [5, 0], 1, 3),
    ),
    "exit codes": (
        """
        process = mp.Process(target=loop_forever)
        process.start()
        process.join(0.01)
        was_alive = process.is_alive()
        process.terminate()
        process.join()
        actual = was_alive, process.exitcode, run_all([mp.Process(target=int, args=[text]) for text in "1x"])
        """,
        (True, -15, [0, 1]),
    ),
    "system information": (
        """
        import getpass, mimetypes, platform, shutil, uuid
        getpass.getuser(), platform.platform(), shutil.disk_usage("."), uuid.uuid4()
        actual = mimetypes.guess_type("a.csv")[0]
        """,
        "text/csv",
    ),
}

SCIKIT_LEARN = """
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
X, y = [[i] for i in range(30)], [i // 15 for i in range(30)]
search = GridSearchCV(RandomForestClassifier(3, n_jobs=-1), {"max_depth": [2]}, cv=2, n_jobs=-1).fit(X, y)
actual = [search.best_params_, len(set(KMeans(2).fit(X).labels_))]
actual += [KNeighborsClassifier(n_jobs=-1).fit(X, y).predict([[29]]).tolist()]
actual += [Parallel(n_jobs=-1, backend="loky")(delayed(square)(x) for x in [2, 3])]
"""

MATPLOTLIB = r"""
import io, logging
logging.getLogger("matplotlib.font_manager").addFilter((records := []).append)
logging.getLogger("matplotlib").setLevel("INFO")
from matplotlib.figure import Figure
figure, png = Figure(), io.BytesIO()
figure.subplots().set_title(r"$\alpha$ and text", family="serif")
figure.savefig(png, dpi=20)
actual = png.getvalue()[1:4], [record.msg for record in records]  # a rebuild of the font list is logged
"""


@pytest.fixture(scope="module")
def evaluate():
    """`evaluate(mode, code)` runs `code` in a submission, and returns the failure message that shows `actual`."""
    key = get_fast_key(LIMITS)
    with ExitStack() as stack:

        @cache
        def get_grader(mode):
            return Grader(key, stack.enter_context(closing(Launcher(key.assignment, mode, []))))

        def evaluate(mode, code):
            body = textwrap.indent(textwrap.dedent(code), "    ")
            top = f"{PRELUDE}\ndef compute():\n{body}\n    return actual\n\nresult = compute()"
            source = make_module(top, make_data=prepend_to_solution("raise ValueError(f'<{result!r}>')"))
            result = get_grader(mode).grade(lambda: {"polyfit.py": source.encode()}, hidden=False)
            assert get_failed_questions(result) == {"make_data"}
            return get_failure_message(result)

        yield evaluate


@pytest.mark.parametrize("mode", CONFINED_MODES)
@pytest.mark.parametrize(("code", "expected"), PROGRAMS.values(), ids=PROGRAMS)
def test_standard_library_gives_its_usual_result(evaluate, mode, code, expected):
    assert f"<{expected!r}>" in evaluate(mode, code)


def test_process_pool_works_unconfined(evaluate):
    code, expected = PROGRAMS["process pool"]
    assert f"<{expected!r}>" in evaluate(Confinement.NONE, code)


@pytest.mark.slow
@pytest.mark.parametrize("mode", CONFINED_MODES)
def test_scikit_learn_runs_with_all_jobs(evaluate, mode):
    assert "<[{'max_depth': 2}, 2, [1], [4, 9]]>" in evaluate(mode, SCIKIT_LEARN)


@pytest.mark.parametrize("mode", CONFINED_MODES)
def test_matplotlib_renders_text_without_rebuilding_its_font_list(evaluate, mode):
    assert "<(b'PNG', [])>" in evaluate(mode, MATPLOTLIB)
