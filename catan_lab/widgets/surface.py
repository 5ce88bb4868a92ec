"""The box that holds a widget: its preview, its link to the page, and the way from a click to the next screen."""

import threading
import uuid
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from catan_lab._display import picture_bundle
from catan_lab._files import asset
from catan_lab.errors import CatanError
from catan_lab.widgets.controls import Action, Controls

_UNCHANGING = ("_esm", "_css", "_plotly_script")  # the scripts and styles, which no widget has to catch up on
# JupyterLab gives this class to an output whose widget it cannot find. Only a trusted notebook keeps the style.
_LOST = ".jp-OutputArea-child:has(> .jp-OutputArea-output.jupyter-widgets)"
_INSTEAD_OF_AN_ERROR = (
    f"<style>{_LOST}:has(+ * .catan-run-me) {{ display: none }}"
    f"{_LOST} + * .catan-run-me > span {{ display: inline !important }}</style>"
)


class LeavesPicture:
    """For a widget that leaves its picture in the cell, for when no kernel is behind it, and a line on reviving it."""

    _noun = "widget"  # as in "To use the widget, run this cell."

    def _still(self) -> str:
        """The picture, as SVG."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> Any:
        live = super()._repr_mimebundle_(**options) or {}  # type: ignore[misc]
        bundle, metadata = live if isinstance(live, tuple) else (live, {})  # anywidget gives both
        return bundle | picture_bundle(self._still(), repr(self)), metadata

    def _ipython_display_(self) -> None:
        bundle, metadata = self._repr_mimebundle_()
        display(bundle, metadata=metadata, raw=True)
        # Once the kernel has gone, JupyterLab shows an error in place of all of a trusted widget's output. So the line
        # is an output of its own, with a spare picture to stand in for that error. view.css hides it while all is well.
        spare = f'<span hidden style="display: none">{bundle["text/html"]}<br></span>'
        line = f"<em>To use the {self._noun}, run this cell.</em>"
        display({"text/html": f'<p class="catan-run-me">{spare}{line}</p>{_INSTEAD_OF_AN_ERROR}'}, raw=True)


def script(name: str) -> str:
    """A widget's script, which may call `keepHearing`."""
    return asset(__package__, "hearing.js") + asset(__package__, name)


class KeepsHearing(traitlets.HasTraits):
    """The kernel's side of hearing.js, which keeps an anywidget working after a slow start."""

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


def error_message(error: Exception) -> str:
    """An error in words for someone who clicks."""
    if not isinstance(error, CatanError):
        return f"a fault in Catan Lab itself: {error!r}"
    return error.cause


class PageLink(KeepsHearing, anywidget.AnyWidget):
    """An unseen widget that brings the style sheet, and asks the kernel for news while `status` says "busy".

    So every change to the screen answers a message from the page. Some hosts, such as Colab, deliver no others.
    """

    _esm = script("page_link.js")
    _css = asset("catan_lab.widgets", "view.css") + asset("catan_lab.widgets", "surface.css")
    status = traitlets.Dict({"busy": False, "actions": 0, "polls": 0}).tag(sync=True)


class Surface(LeavesPicture, ipywidgets.VBox):  # type: ignore[misc]
    """Each action changes the state, and then `_draw` sets every widget from the state. An error becomes the notice."""

    def __init__(self) -> None:
        super().__init__(_dom_classes=["catan-lab", "tex2jax_ignore", "mathjax_ignore"])
        self._lock = threading.RLock()  # JupyterLab delivers clicks on a thread of their own
        self._is_drawing = False
        self._notice = ""  # the answer to the last action
        self._is_refusal = False
        self._refused_entry = ""  # why the last action was refused, if it was typed into a box
        self._controls = Controls(self._act)
        self._link = PageLink(_dom_classes=["hidden"])
        self._link.on_msg(lambda _widget, message, _buffers: self._hear(message))

    def _draw(self) -> bool:
        """Set the widgets, and tell whether answers are still to come."""
        raise NotImplementedError

    def _has_news(self) -> bool:
        """Whether an answer has come since the last drawing."""
        return False

    def _act(self, action: Action, *arguments: Any, is_typed: bool = False) -> None:
        with self._lock:
            if self._is_drawing:  # it was not the user who changed this widget
                return
            try:
                self._notice, self._is_refusal = action(*arguments) or "", False
            except Exception as error:
                self._notice, self._is_refusal = error_message(error), True
            if self._refused_entry and not is_typed:  # this very click may have sent the entry, by leaving its box
                slip = f"What you typed was not taken ({self._refused_entry}), so the old value was kept."
                self._notice, self._is_refusal = f"{slip} {self._notice}".strip(), True
            self._refused_entry = self._notice if is_typed and self._is_refusal else ""
            self._redraw("actions")

    def _redraw(self, counter: str | None = None) -> None:
        with self._lock:
            self._is_drawing = True
            try:
                is_busy = self._draw()
            finally:
                self._is_drawing = False
            self._tell_page(is_busy, counter)

    def _hear(self, message: Any) -> None:
        """Answer the page, which asks for news."""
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
