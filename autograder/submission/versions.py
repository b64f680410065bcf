"""Explains errors that come from code written for an older or a newer Python than the one that runs it."""

import re
import sys

RUNNING_VERSION = sys.version_info[:2]
PYTHON_2_SYNTAX = re.compile(
    r"""^[ \t]*(print|exec) +[^\s(=]|: +print +[^\s(=]|\bprint *>>| <> |\bur["']|\b\d+L\b|\braise +\w+ *,""",
    re.MULTILINE,
)
NEW_SYNTAX = {
    (3, 14): re.compile(r"""(?<![\w"'\\])t["']|\bexcept +[\w.]+ *,.*:"""),
    (3, 15): re.compile(r"^lazy +(import|from)\b|[\[({]\*\*?\w[^,\n]* for ", re.MULTILINE),
}
# By the release that removed them: modules, built-ins, and `owner.attribute` for a module or a type.
REMOVED_NAMES = {
    (3, 0): """
        ConfigParser Queue StringIO Tkinter cPickle cStringIO urllib2 urlparse apply basestring cmp execfile raw_input
        unichr unicode xrange dict.has_key dict.iteritems dict.iterkeys dict.itervalues itertools.ifilter
        itertools.imap itertools.izip string.letters string.lowercase string.uppercase sys.maxint
    """,
    (3, 8): "time.clock",
    (3, 9): "fractions.gcd",
    (3, 10): """
        collections.Callable collections.Hashable collections.Iterable collections.Iterator collections.Mapping
        collections.MutableMapping collections.Sequence collections.Set
    """,
    (3, 11): "asyncio.coroutine inspect.getargspec",
    (3, 12): "asynchat asyncore distutils imp smtpd",
    (3, 13): "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 nntplib pipes sndhdr sunau telnetlib uu xdrlib",
    (3, 14): "ast.Bytes ast.NameConstant ast.Num ast.Str",
    (3, 15): "sre_compile sre_constants sre_parse",
}


def describe_syntax_version(text: str, saved_version: str = "") -> str:
    """Return a sentence on the Python version of `text`, which does not parse."""
    running = _format_version(RUNNING_VERSION)
    if PYTHON_2_SYNTAX.search(text):
        return f"This looks like Python 2, which is too old: your code is run with Python {running}."
    for version, syntax in NEW_SYNTAX.items():
        if version > RUNNING_VERSION and syntax.search(text):
            return f"This needs Python {_format_version(version)}, which is too new: it is run with Python {running}."
    return describe_saved_version(saved_version) or f"Your code is run with Python {running}."


def describe_saved_version(saved_version: str) -> str:
    """Return a sentence if the notebook's kernel was Python 2 or newer than this Python, else ""."""
    if not (match := re.match(r"(\d)\.(\d{1,3})", saved_version)):
        return ""
    version = int(match[1]), int(match[2])
    if (3, 0) <= version <= RUNNING_VERSION:
        return ""
    age = "new" if version > RUNNING_VERSION else "old"
    return (
        f"Your notebook was written with Python {_format_version(version)}, so this code may be too {age}: "
        f"it is run with Python {_format_version(RUNNING_VERSION)}."
    )


def describe_removed_name(error: BaseException) -> str:
    """Return a sentence if `error` is about a name that an earlier Python had, else ""."""
    name = _get_missing_name(error)
    for version, names in REMOVED_NAMES.items():
        if version <= RUNNING_VERSION and name in names.split():
            return (
                f"`{name}` was removed in Python {_format_version(version)}, so this code is too old: "
                f"it is run with Python {_format_version(RUNNING_VERSION)}."
            )
    return ""


def _get_missing_name(error: BaseException) -> str:
    if isinstance(error, AttributeError):
        owner = error.obj.__name__ if isinstance(error.obj, type(sys)) else type(error.obj).__name__
        return f"{owner}.{error.name}"
    if isinstance(error, ImportError) and (attribute := getattr(error, "name_from", None)):
        return f"{error.name}.{attribute}"
    return str(error.name) if isinstance(error, ImportError | NameError) else ""


def _format_version(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]}"
