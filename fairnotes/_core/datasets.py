"""Let a function of `X, y, sensitive=` take a `Dataset` in their place."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from ..data import Dataset

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", covariant=True)


class _Analysis(Protocol[_Arguments, _Result]):
    __name__: str

    @overload
    def __call__(self, data: Dataset, /, **options: Any) -> _Result: ...
    @overload
    def __call__(self, first: Any, data: Dataset, /, **options: Any) -> _Result: ...
    @overload
    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result: ...


def takes_dataset(function: Callable[_Arguments, _Result]) -> _Analysis[_Arguments, _Result]:
    """If `X` is a Dataset, it supplies those of its fields that the function takes and lacks."""
    signature = inspect.signature(function)

    @wraps(function)
    def analysis(*args: Any, **kwargs: Any) -> Any:
        if not any(isinstance(value, Dataset) for value in [*args, kwargs.get("X")]):
            return function(*args, **kwargs)
        call = signature.bind_partial(*args, **kwargs)
        if isinstance(data := call.arguments.get("X"), Dataset):
            call.arguments["X"] = data.X
            for name in signature.parameters.keys() & {
                "y",
                "sensitive",
                "holdout",
                "decisions",
            }:
                call.arguments.setdefault(name, getattr(data, name))
        return function(*call.args, **call.kwargs)

    return cast(Any, analysis)  # type: ignore[no-any-return]
