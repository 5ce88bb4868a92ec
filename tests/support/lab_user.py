"""Using a lab without a browser, through the widgets that are on show."""

import re
from html import unescape

import ipywidgets

from catan_lab.widgets.maps import ClickableMap
from support.pictures import texts


def on_show(widget):
    if "hidden" in getattr(widget, "_dom_classes", ()):
        return
    yield widget
    is_tabs = isinstance(widget, ipywidgets.Tab)
    for child in [widget.children[widget.selected_index]] if is_tabs else getattr(widget, "children", ()):
        yield from on_show(child)


def words_in(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


class User:
    """Each step gives the notice that follows it. It waits for the answers first, unless `is_patient` is false."""

    def __init__(self, lab, is_patient=True):
        self.lab, self.is_patient = lab, is_patient

    def widgets(self, kind):
        return [widget for widget in on_show(self.lab) if isinstance(widget, kind)]

    def _done(self):
        if self.is_patient:
            self.lab.wait()
        assert "fault in Catan Lab" not in self.notice
        return self.notice

    @property
    def buttons(self):
        return [button.description for button in self.widgets(ipywidgets.Button) if not button.disabled]

    def press(self, *labels):
        """A button, or one of a row of choices."""
        for label in labels:
            if label in self.buttons:
                next(one for one in self.widgets(ipywidgets.Button) if one.description == label).click()
            else:
                rows = [row for row in self.widgets(ipywidgets.ToggleButtons) if label in row._options_labels]
                assert rows, f"no {label!r} among {self.buttons}"
                rows[0].label = label
            self._done()
        return self.notice

    def field(self, label):
        (found,) = (one for one in self.widgets(ipywidgets.ValueWidget) if getattr(one, "description", "") == label)
        return found

    def set(self, label, value):
        self.field(label).value = value
        return self._done()

    def open(self, title):
        (tabs,) = self.widgets(ipywidgets.Tab)
        tabs.selected_index = tabs.titles.index(title)
        return self._done()

    def upload(self, content):
        content = content.encode() if isinstance(content, str) else content
        file = {
            "name": "ours.txt",
            "type": "",
            "size": len(content),
            "content": memoryview(content),
            "last_modified": 0,
        }
        self.widgets(ipywidgets.FileUpload)[0].set_state({"value": [file]})
        return self._done()

    def download(self):
        sent = []
        self.lab._link.send = sent.append
        self.press("download")
        return sent[0]["text"]

    @property
    def map(self):
        (found,) = self.widgets(ClickableMap)
        return found

    @property
    def lit(self):
        return [place for place, target in self.map._targets.items() if target]

    def click(self, *places):
        for place in places:
            assert place in self.map._targets
            self.map._handle_custom_msg(place, [])
            self._done()
        return self.notice

    @property
    def html(self):
        return " ".join(
            widget.value for widget in self.widgets(ipywidgets.HTML) if "stopped" not in widget._dom_classes
        )

    @property
    def text(self):
        return words_in(self.html)

    @property
    def notice(self):
        return words_in(next(one.value for one in self.widgets(ipywidgets.HTML) if "notice" in one._dom_classes))

    @property
    def is_refused(self):
        return 'class="wrong"' in self.html

    def everything_sent(self):
        """The state of every widget in the lab, hidden ones included, as the browser has it."""

        def states(widget):
            state = widget.get_state()
            yield {
                key: value
                for key, value in state.items()
                if key not in ("layout", "style", "children", "_esm", "_css", "_own_id")
            }
            for child in getattr(widget, "children", ()):
                yield from states(child)

        return list(states(self.lab))


NUMBER = re.compile(r"(?<![\w.-])-?\d+(?:\.\d+)?(?!\w)")


def numbers_on_screen(user):
    """Those in texts, on buttons and in the map's tags, and those that hovering over the chart gives."""
    parts = [user.text, *user.buttons]
    parts += [text for text in texts(user.map._picture) if " " in text]
    for figure in (widget for widget in on_show(user.lab) if hasattr(widget, "data")):
        parts += [words_in(text) for trace in figure.data for text in trace.hovertext or ()]
    return set(NUMBER.findall(" ".join(parts)))


def assert_code_prints_the_screen(user, capsys):
    names = {}
    capsys.readouterr()
    exec(user.lab.code, names)
    printed = [float(number) for number in NUMBER.findall(capsys.readouterr().out)]
    shown = numbers_on_screen(user)
    assert len(shown) > 5
    for number in shown:
        half_digit = 0.501 * 10 ** -len(number.partition(".")[2])
        assert any(abs(float(number) - other) <= half_digit for other in printed), number
    return names
