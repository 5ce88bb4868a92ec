"""Progress bars, for notebooks and terminals alike."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 1.5  # seconds before a bar appears


def watched(items: Sequence[T], label: str) -> Iterator[T]:
    """Go through `items`, with a bar once that takes long. Quick work never loads tqdm."""
    deadline = time.monotonic() + PATIENCE
    for done, item in enumerate(items):
        if time.monotonic() > deadline:
            # The text bar: it needs no widget, so it leaves no dead one in a saved notebook.
            from tqdm import tqdm

            yield from tqdm(items[done:], desc=label, initial=done, total=len(items), leave=False)
            return
        yield item
