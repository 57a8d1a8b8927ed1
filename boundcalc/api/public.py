"""What every public function does around its own work: the time limit, and the warnings."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from boundcalc import notices
from boundcalc.api.answer import Answer
from boundcalc.api.unknown import Unknown
from boundcalc.errors import Undecided
from boundcalc.timeout import whole_call

_F = TypeVar("_F", bound=Callable[..., Any])


def public(*asked: str, whole: bool = True) -> Callable[[_F], _F]:
    """Decorate a public function. `asked` are the attributes of its answer.

    An answer that is cut short has None for each. The `timeout` covers the `whole` call, unless the
    function limits its parts itself, as it must if it names no attributes.
    """

    def decorate(function: _F) -> _F:
        is_limited = whole and bool(asked)
        default = inspect.signature(function).parameters["timeout"].default if is_limited else None

        @functools.wraps(function)
        def call(*bounds: Any, **options: Any) -> Any:
            timeout = options.get("timeout", default) if is_limited else None
            with notices.same_warning_filters(), notices.collected() as found:
                try:
                    result = whole_call(timeout, lambda: function(*bounds, **options))
                except Undecided as stop:
                    if not asked:
                        raise
                    result = Unknown(None, str(stop), asked)
            if isinstance(result, Answer):
                object.__setattr__(result, "warnings", tuple(found))
            else:
                notices.warn(found)
            return result

        return cast(_F, call)

    return decorate
