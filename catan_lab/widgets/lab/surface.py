"""A widget whose screen is written in Python."""

import threading
from typing import Any

import traitlets

from catan_lab.errors import CatanError
from catan_lab.files import asset
from catan_lab.widgets.lab import markup
from catan_lab.widgets.view import View


def message(error: Exception) -> str:
    return str(error) if isinstance(error, CatanError) else f"a fault in Catan Lab itself: {error!r}"


class Surface(View):
    """Each click goes to `_handle`, and then `_draw` writes the next screen. An error becomes its notice."""

    _esm, _css = (
        asset("catan_lab.widgets", "lab.js"),
        asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets", "lab.css"),
    )
    _html = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._turn = threading.RLock()
        self._notice, self._refused, self._heard = "", False, 0
        self.on_msg(lambda _widget, sent, _buffers: self._receive(sent))

    def _receive(self, sent: Any) -> None:
        if sent == "resend":
            with self._turn:
                self.send_state("_html")
        else:
            self._act(*sent)

    def _handle(self, view: str, do: str, *arguments: Any) -> str | None:
        raise NotImplementedError

    def _draw(self) -> None:
        raise NotImplementedError

    def _act(self, view: str, do: str, *arguments: Any) -> None:
        with self._turn:
            self._heard += 1
            try:
                self._notice, self._refused = self._handle(view, do, *arguments) or "", False
            except Exception as error:
                self._notice, self._refused = message(error), True
            self._draw()

    def _show(self, *parts: object, **attributes: object) -> None:
        self._html = markup.tag("div", *parts, data_heard=self._heard, **attributes)
