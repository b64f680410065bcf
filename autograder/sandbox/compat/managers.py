"""`multiprocessing.Manager()` without a server process or a listening socket. The proxy types are the real ones."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, Self
lazy from multiprocessing import managers, reduction


def patch_multiprocessing(module: Any) -> None:
    module.Manager = LocalManager
    module.context.BaseContext.Manager = staticmethod(LocalManager)


class LocalManager:
    def __getattr__(self, type_name: str) -> Callable[..., Any]:
        registry = managers.SyncManager._registry  # type: ignore[attr-defined]
        if type_name not in registry:
            raise AttributeError(f"'SyncManager' object has no attribute {type_name!r}")
        create_referent, _, _, proxy_type = registry[type_name]
        return lambda *args, **kwargs: _create_proxy(create_referent(*_copy_value(args), **kwargs), proxy_type)

    def shutdown(self) -> None:
        """There is no server to stop."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()


class _LocalProxy:
    """Overrides the methods of `BaseProxy` that connect to the server."""

    _instances: ClassVar[weakref.WeakValueDictionary[int, Any]] = weakref.WeakValueDictionary()  # for unpickling

    def __init__(self, referent: Any) -> None:
        self._referent = referent
        self._instances[id(self)] = self

    def _callmethod(self, name: str, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None) -> Any:
        return _copy_value(getattr(self._referent, name)(*_copy_value(args), **_copy_value(kwargs or {})))

    def _getvalue(self) -> Any:
        return _copy_value(self._referent)

    def __reduce__(self) -> tuple[Callable[[int], Any], tuple[int]]:
        return _get_proxy, (id(self),)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"


def _get_proxy(proxy_id: int) -> Any:
    return _LocalProxy._instances[proxy_id]


def _create_proxy(referent: Any, proxy_type: Any) -> Any:
    if not isinstance(proxy_type, type):  # `AutoProxy`, which exposes the referent's public methods
        proxy_type = managers.MakeProxyType("AutoProxy", managers.public_methods(referent))  # type: ignore[attr-defined]
    return _derive_local_type(proxy_type)(referent)


@functools.cache
def _derive_local_type(proxy_type: type) -> type:
    return type(proxy_type.__name__, (_LocalProxy, proxy_type), {})


def _copy_value(value: Any) -> Any:
    return reduction.ForkingPickler.loads(reduction.ForkingPickler.dumps(value))
