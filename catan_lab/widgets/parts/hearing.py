"""The kernel's side of hearing.js, which keeps an anywidget working after a slow start."""

import uuid
from typing import Any

import traitlets

from catan_lab._files import asset

_UNCHANGING = ("_esm", "_css", "_plotly_script")


def script(name: str) -> str:
    """A widget's script, which may call `keepHearing`."""
    return asset(__package__, "hearing.js") + asset(__package__, name)


class KeepsHearing(traitlets.HasTraits):
    """For an anywidget whose script calls `keepHearing`."""

    _own_id = traitlets.Unicode().tag(sync=True)
    _catch_ups = traitlets.Int().tag(sync=True)

    def open(self: Any) -> None:
        if self.comm is None:
            self._model_id = self._own_id = uuid.uuid4().hex
        super().open()  # type: ignore[misc]

    def _handle_custom_msg(self: Any, content: object, buffers: object) -> None:
        if content != "catch up":
            super()._handle_custom_msg(content, buffers)  # type: ignore[misc]
            return
        self.send_state([key for key in self.keys if key not in _UNCHANGING])
        self._catch_ups += 1
