"""Hand a report's sections to kernels that run side by side, each after those that it reads."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack

from ._sections import SUMMARY, Section


def in_running_order(sections: Sequence[Section]) -> list[Section]:
    return sorted(sections, key=lambda section: section.name == SUMMARY)


def read_by(section: Section, sections: Sequence[Section]) -> set[str]:
    """The sections whose results it reads. They come before it, so none waits in a circle."""
    names = [one.name for one in in_running_order(sections)]
    before = set(names[: names.index(section.name)])
    return before if section.after is None else before & set(section.after)


class SectionQueue:
    """The sections that are `first` go before the others, once they are ready.

    From the moment that a section is handed out until it is done, its `mark` is held.
    """

    def __init__(
        self,
        sections: Sequence[Section],
        first: Sequence[str],
        mark: Callable[[str], AbstractContextManager[object]],
    ) -> None:
        ordered, self._mark = in_running_order(sections), mark
        names = [section.name for section in ordered]
        self._reads = {one.name: read_by(one, sections) for one in sections}
        self._left = sorted(ordered, key=lambda one: [*first, *names].index(one.name))
        self._started, self._done = set[str](), set[str]()
        self._change = threading.Condition()

    def _ready(self) -> list[Section]:
        return [
            one
            for one in self._left
            if self._reads[one.name] <= (self._done if one.waits else self._started)
        ]

    def take(self) -> Generator[Section, None, None]:
        """Sections for one kernel. Asking for the next, or closing, marks the last as done."""
        while True:
            with ExitStack() as stack:
                with self._change:
                    self._change.wait_for(lambda: self._ready() or not self._left)
                    if not self._left:
                        return
                    self._left.remove(section := self._ready()[0])
                    self._started.add(section.name)
                    stack.callback(self._finish, section)
                    stack.enter_context(self._mark(section.name))
                    self._change.notify_all()
                yield section

    def _finish(self, section: Section) -> None:
        with self._change:
            self._done.add(section.name)
            self._change.notify_all()
