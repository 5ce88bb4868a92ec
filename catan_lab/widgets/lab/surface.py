"""A widget whose screen is written in Python."""

import threading
from typing import Any

import traitlets

from catan_lab.errors import CatanError
from catan_lab.files import asset
from catan_lab.widgets.base import WidgetWithPicture
from catan_lab.widgets.lab import markup


def error_message(error: Exception) -> str:
    return str(error) if isinstance(error, CatanError) else f"a fault in Catan Lab itself: {error!r}"


class Surface(WidgetWithPicture):
    """Each click goes to `_handle`, and then `_draw` writes the next screen. An error becomes its notice."""

    _esm = asset("catan_lab.widgets", "lab.js")
    _css = asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets", "lab.css")
    _html = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.RLock()
        self._notice = ""  # the answer to the last click
        self._refused = False  # whether that notice is an error
        self._clicks_heard = 0  # tells the browser which of its clicks a screen answers
        self.on_msg(lambda _widget, sent, _buffers: self._receive(sent))

    def _receive(self, sent: Any) -> None:
        if sent == "resend":
            with self._lock:
                self.send_state("_html")
        else:
            self._act(*sent)

    def _handle(self, view: str, do: str, *arguments: Any) -> str | None:
        """Carry out the action `do` of a control in `view`, and perhaps give a notice."""
        raise NotImplementedError

    def _draw(self) -> None:
        raise NotImplementedError

    def _act(self, view: str, do: str, *arguments: Any) -> None:
        """Answer one click with a new screen."""
        with self._lock:
            self._clicks_heard += 1
            try:
                reply = self._handle(view, do, *arguments)
                self._notice = "" if reply is None else reply
                self._refused = False
            except Exception as error:
                self._notice = error_message(error)
                self._refused = True
            self._draw()

    def _show(self, *parts: object, **attributes: object) -> None:
        self._html = markup.tag("div", *parts, data_heard=self._clicks_heard, **attributes)
