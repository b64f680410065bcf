"""The objects that a check holds in place of the student's module, functions and objects."""

import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from autograder.rpc.messages import CallTarget, FigureMode

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "sub")
ARITHMETIC = ("add", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift")
IN_PLACE_ARITHMETIC = ("iadd", "isub", "imul", "itruediv", "iand", "ior")
PROTOCOLS = ("len", "iter", "next", "bool", "hash", "reversed", "contains", "neg", "pos", "abs", "invert")
ITEM_ACCESS = ("getitem", "setitem", "delitem")
SPECIAL_METHODS = ("__float__", "__int__", "__round__", "__subclasscheck__")
REPORTING_MODULES = ("_pytest", "reprlib", "hypothesis")
MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")


class ProxyClient(Protocol):
    """What a proxy needs from `RpcClient`."""

    def call(
        self,
        target: "CallTarget",
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat_count: int = 0,
        figure_mode: "FigureMode" = "",
    ) -> Any: ...

    def apply_operation(self, name: str, *operands: object) -> Any: ...

    def get_attribute(self, name: str) -> Any: ...

    def get_unlogged_repr(self, proxy: "RemoteProxy") -> str: ...


class StudentModule:
    """The `student` fixture."""

    def __init__(self, client: ProxyClient) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._client.get_attribute(name)

    def __repr__(self) -> str:
        return "student"


class RemoteProxy:
    """A function or an object that stays in the student's process. Each use of it is a call."""

    _client: ProxyClient
    _target: "CallTarget"
    _description: str
    _is_constructed_by_check: bool
    _find_library_class: Callable[[], type | None] | None

    def __init__(
        self,
        client: ProxyClient,
        target: "CallTarget",
        description: str,
        find_library_class: Callable[[], type | None] | None = None,
    ) -> None:
        vars(self).update(_client=client, _target=target, _description=description, _is_constructed_by_check=False)
        vars(self).update(_find_library_class=find_library_class)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` falls back on this, so it works against a library's class."""
        return (self._find_library_class and self._find_library_class()) or RemoteProxy

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._client.call(self._target, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        # Libraries probe for such names, and would trust an `__array_interface__` that holds a pointer.
        if name.startswith("_"):
            raise AttributeError(name)
        return self._client.apply_operation("getattr", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._client.apply_operation("setattr", self, name, value)

    def __enter__(self) -> Any:
        return self._client.apply_operation("getattr", self, "__enter__")()

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> bool:
        if error is not None and not isinstance(error, Exception):  # the check has already failed or been stopped
            return False
        exit_method = self._client.apply_operation("getattr", self, "__exit__")
        # The student's code can neither read nor suppress a failed assertion of the check.
        if isinstance(error, AssertionError) and "_remote_error" not in vars(error):
            exit_method(AssertionError, AssertionError(), None)
            return False
        return bool(exit_method(error_type, error, None))

    def __instancecheck__(self, instance: object) -> bool:
        return bool(self._client.apply_operation("isinstance", instance, self))

    def __repr__(self) -> str:
        # A library's report of a failure must not add to the calls that led to the failure.
        if sys._getframe(1).f_globals.get("__name__", "").startswith(REPORTING_MODULES):
            return f"<{self._description}>"
        return MEMORY_ADDRESS.sub("", self._client.apply_operation("repr", self))

    def __str__(self) -> str:
        return MEMORY_ADDRESS.sub("", self._client.apply_operation("str", self))

    def __format__(self, specification: str) -> str:
        if not specification:
            return str(self)
        return str(self._client.apply_operation("getattr", self, "__format__")(specification))


class _TypeFunction(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or type(args[0]) is not RemoteProxy:
            return type(*args, **kwargs)
        [proxy] = args
        is_library_instance = proxy._description == f"{proxy.__class__.__name__} object"
        return proxy.__class__ if is_library_instance else proxy._client.apply_operation("type", proxy)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, type)


class ProxyAwareType(metaclass=_TypeFunction):
    """Replaces `type` in the globals of checks, so that it gives the class of a proxy's object."""


def _create_operator(operation: str, *, is_reflected: bool = False) -> Callable[..., Any]:
    def apply(self: RemoteProxy, *others: object) -> Any:
        # The student's code never receives an expected value, so an `__eq__` that is always true earns nothing.
        if operation in COMPARISONS and not isinstance(others[0], RemoteProxy) and not self._is_constructed_by_check:
            return NotImplemented
        return self._client.apply_operation(operation, *((*others, self) if is_reflected else (self, *others)))

    return apply


def _create_method(name: str) -> Callable[..., Any]:
    return lambda self, *others: self._client.apply_operation("getattr", self, name)(*others)


for _name in (*COMPARISONS, *ARITHMETIC, *IN_PLACE_ARITHMETIC, *PROTOCOLS, *ITEM_ACCESS):
    setattr(RemoteProxy, f"__{_name.rstrip('_')}__", _create_operator(_name))
for _name in (*ARITHMETIC, "sub"):
    setattr(RemoteProxy, f"__r{_name.rstrip('_')}__", _create_operator(_name, is_reflected=True))
for _name in SPECIAL_METHODS:
    setattr(RemoteProxy, _name, _create_method(_name))


def repeat(times: int, function: Callable[..., Any], *args: Any, **kwargs: Any) -> list[Any]:
    """Return `[function(*args) for _ in range(times)]` in one round trip, to sample a random function."""
    if isinstance(function, RemoteProxy):
        return list(function._client.call(function._target, args, kwargs, times))
    return [function(*args, **kwargs) for _ in range(times)]
