"""The box that holds a lab or an experiment, and the way from a click to the next screen."""

import threading
from typing import Any

import anywidget
import ipywidgets
import traitlets

from catan_lab._files import asset
from catan_lab.errors import CatanError, cause_of
from catan_lab.widgets.base import LeavesPicture
from catan_lab.widgets.parts.controls import Action, Controls
from catan_lab.widgets.parts.hearing import KeepsHearing, script


def error_message(error: Exception) -> str:
    """An error in words for someone who clicks."""
    if not isinstance(error, CatanError):
        return f"a fault in Catan Lab itself: {error!r}"
    return cause_of(error)


class PageLink(KeepsHearing, anywidget.AnyWidget):
    """An unseen widget that brings the style sheet, and asks the kernel for news while `status` says "busy".

    So every change to the screen answers a message from the page. Some hosts, such as Colab, deliver no others.
    """

    _esm = script("page_link.js")
    _css = asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets.parts", "surface.css")
    status = traitlets.Dict({"busy": False, "actions": 0, "polls": 0}).tag(sync=True)


class Surface(LeavesPicture, ipywidgets.VBox):  # type: ignore[misc]
    """Each action changes the state, and then `_draw` sets every widget from the state. An error becomes the notice."""

    def __init__(self) -> None:
        super().__init__(_dom_classes=["catan-lab", "tex2jax_ignore", "mathjax_ignore"])
        self._lock = threading.RLock()  # JupyterLab delivers clicks on a thread of their own
        self._is_drawing = False
        self._notice = ""  # the answer to the last action
        self._is_refusal = False
        self._controls = Controls(self._act)
        self._link = PageLink(_dom_classes=["hidden"])
        self._link.on_msg(lambda _widget, message, _buffers: self._hear(message))

    def _hear(self, message: Any) -> None:
        self._answer_poll()

    def _draw(self) -> bool:
        """Set the widgets, and tell whether answers are still to come."""
        raise NotImplementedError

    def _has_news(self) -> bool:
        """Whether an answer has come since the last drawing."""
        return False

    def _act(self, action: Action, *arguments: Any) -> None:
        with self._lock:
            if self._is_drawing:  # it was not the user who changed this widget
                return
            try:
                notice = action(*arguments)
                self._notice, self._is_refusal = ("" if notice is None else notice), False
            except Exception as error:
                self._notice, self._is_refusal = error_message(error), True
            self._redraw("actions")

    def _redraw(self, counter: str | None = None) -> None:
        with self._lock:
            self._is_drawing = True
            try:
                is_busy = self._draw()
            finally:
                self._is_drawing = False
            self._tell_page(is_busy, counter)

    def _answer_poll(self) -> None:
        with self._lock:
            if self._has_news():
                self._redraw("polls")
            else:
                self._tell_page(bool(self._link.status["busy"]), "polls")

    def _tell_page(self, is_busy: bool, counter: str | None) -> None:
        status = self._link.status | {"busy": is_busy}
        if counter:
            status[counter] += 1
        self._link.status = status

    def _download(self, name: str, text: str) -> None:
        self._link.send({"name": name, "text": text})
