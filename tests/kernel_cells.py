"""Generates notebooks of ordinary cells. In a template, NEW is a fresh name, OLD and OTHER are bound, N is a number."""

import random
import re

SETUP = "import asyncio, dataclasses, functools, math, os, pickle, sys, typing\nv0, v1, v2 = 1, 2, 3\nvlog = []"
SNAPSHOT = "snapshot = repr({name: repr(value) for name, value in globals().items() if name.startswith('v')})"

# May be combined in one cell.
STATEMENTS = [
    "NEW = OLD + N",
    "OLD += N",
    "OLD, OTHER = OTHER, OLD",
    "NEW = OLD; OLD = N",
    "NEW = 'é%s' % OLD  # why?",
    "NEW = (OLD\n% N)",
    "NEW = (OLD\n!= N)",
    "NEW = OLD + \\\n    N",
    "NEW: int = OLD",
    "NEW = '''\n!ls\n%time OLD\n'''",
    "NEW = f'{OLD!r:>{N}} {\"x\"}'",
    "NEW = [OLD * i for i in range(N) if (OTHER := i)]",
    "vlog.append(OLD)",
    "NEW = 0\ndel NEW",
    "assert 0 < abs(OLD) + 1\nOLD = N",
    "assert 0 == OLD - OLD, 'never'\nOLD = N",
    "if OLD % 2:\n    NEW = 1\n# a comment\nelse:\n    NEW = 2",
    "for index in range(N):\n    !true\n    OLD += index\nelse:\n    NEW = index",
    "try:\n    import no_such_package\nexcept ImportError:\n    NEW = N\nfinally:\n    OLD += 1",
    "match OLD % 2:\n    case 0:\n        NEW = 'even'\n    case _:\n        NEW = 'odd'",
    "def f(x=OLD):\n    'Doc.'\n    return x + OTHER\nOTHER += 1\nNEW = f()",
    "def f():\n    global OLD\n    OLD = N\nf()",
    "def f(x):\n    %time y = x + N\n    z = %time x * 2\n    return z\nNEW = f(OLD)",
    "def f(x: list[int]) -> str: return ''\nNEW = f.__annotations__",
    "@functools.singledispatch\ndef f(x): return 0\n@f.register\ndef g(x: int): return N\nNEW = f(1)",
    "@dataclasses.dataclass\nclass Point:\n    x: int = OLD\nNEW = dataclasses.fields(Point)[0].type, Point()",
    "class Box:\n    size = N\nNEW = pickle.loads(pickle.dumps(Box())).size",
    "type Pair[T] = tuple[T, T]\nNEW = Pair.__value__",
    "if __name__ == '__main__':\n    NEW = N",
    "from math import floor, pi as NEW",
    "from string import *\nNEW = digits",
    "NEW = await asyncio.sleep(0, OLD)",
    "async def f(): return N\ntask = asyncio.create_task(f())\nNEW = await task",
    "async def f():\n    yield N\nasync for NEW in f():\n    OLD += NEW",
    "NEW = await asyncio.gather(asyncio.sleep(0, 1), asyncio.sleep(0, OLD))",
    "print(OLD)",
    "display(OLD)\nNEW = N",
    "!true",
    "!true it's \\\n    NEW = N",
    "!true (",
    "%time NEW = OLD + N",
    "NEW = %time OLD + N",
    "%env DIFFERENTIAL=N\nNEW = os.environ['DIFFERENTIAL']",
    "%env DIFFERENTIAL={OLD}\nNEW = os.environ['DIFFERENTIAL']",
    "%precision 3",
    "%config InlineBackend.figure_format = 'png'",
    "math.floor?",
    "NEW = 1\n%xdel NEW",
    "NEW = 1\n%reset_selective -f ^NEW$",
    "open = N\n%pwd\nNEW = open\ndel open",
    "OLD * N",
    "OLD * N;",
    "None",
]

# Each is a sequence of whole cells.
CELLS = [
    ["    NEW = OLD\n    OLD = N"],
    ["\n\nNEW = N\r\nOLD += 1\r\n"],
    [">>> NEW = OLD + N"],
    [">>> def f(x):\n...     return x + N\n...\n>>> NEW = f(OLD)"],
    ["In [3]: NEW = OLD + N"],
    ["In [3]: def f(x):\n   ...:     return x + N\n   ...:\nIn [4]: NEW = f(OLD)"],
    ["%%time\nNEW = OLD\nOLD = N"],
    ["%%capture\nNEW = OLD\n!true"],
    ["%%capture output\nprint(OLD)\nOLD = N", "NEW = output.stdout"],
    ["%%timeit -n1 -r1\nOLD = N"],
    ["%%html\n<b>NEW = N</b>"],
    ["%%bash\nNEW=N"],
    ["%%no_such_magic\nNEW = N"],
    ["%%file m_NEW.py\nvalue = N", "from m_NEW import value as NEW"],
    ["%%writefile m_NEW.txt\nN", "%%writefile -a m_NEW.txt\n>>> N", "NEW = __import__('io').open('m_NEW.txt').read()"],
    ["%%writefile m_NEW.py\nscale = N\ndef f(): return scale", "%run m_NEW.py", "scale = 0\nNEW = f()"],
    ["%%writefile m_NEW.py\nNEW = OLD + N", "%run -i m_NEW.py"],
    ["%%writefile m_NEW.py\nimport sys\nNEW = sys.argv[1:], __name__", "run m_NEW N"],
    ["time NEW = OLD + N"],
    ["OLD + N", "NEW = _"],
    ["OLD + N", "OTHER", "OLD;", "NEW = _, __"],
    ["OLD + N", "NEW = Out[max(Out)], max(Out)"],
    ["NEW = N\n1 / 0"],
    ["NEW = N\nundefined_name"],
    ["import no_such_package"],
    ["NEW = = N"],
    ["OLD = N\nraise ValueError\nOLD = 0\nvlog.append(0)"],
    ["OLD = N\nassert OLD < 0\nOLD = 0"],
    ["OLD = N\n1 / 0\nOLD = 0"],
    ["if OLD == OLD:\n    sys.exit()\nOLD = N"],
    ["def stop():\n    raise RuntimeError\nstop()\nOLD = N"],
    ["if OLD != OLD:\n    raise ValueError\nOLD = N"],
]


def generate_notebook(seed):
    """Return the cells of a notebook that uses every template once, in an order and grouping that `seed` draws."""
    rng = random.Random(seed)
    statements = rng.sample(STATEMENTS, len(STATEMENTS))
    groups = [[[template] for template in cells] for cells in CELLS]
    while statements:
        count = rng.randint(1, 4)
        groups.append([statements[:count]])
        del statements[:count]
    rng.shuffle(groups)
    cells = [SETUP]
    for group_index, group in enumerate(groups):
        old, other = rng.sample(["v0", "v1", "v2"], 2)
        values = {"OLD": old, "OTHER": other, "N": str(rng.randint(2, 9))}
        for templates in group:
            parts = [
                fill_template(template, values | {"NEW": f"v{seed}_{group_index}_{index}"})
                for index, template in enumerate(templates)
            ]
            cells.append(rng.choice(["\n", "\n\n"]).join(parts))
    return [*cells, SNAPSHOT]


def fill_template(template, values):
    return re.sub(r"NEW|OLD|OTHER|\bN\b", lambda placeholder: values[placeholder[0]], template)
