"""Keeping drafts of unsaved work, and offering those that an earlier lab has left."""

from functools import partial

from catan_lab import _files
from catan_lab.game.saving import MAX_CHARACTERS
from catan_lab.widgets.lab.drafts import Draft, Drafts, delete, move
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.position_file import read_position, write_position
from catan_lab.widgets.lab.table.file_panel import open_text
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.parts.controls import Action, ButtonRow, Controls, Press, show, write

_VIEWS_OF_KIND = {"game": ("table",), "position": ("board", "routes", "regatta")}  # those that show it


class Recovery:
    """`views` are the names of those that the lab has, and `open_view` opens one."""

    def __init__(
        self, drafts: Drafts, state: LabState, table: TableState, make: Controls, views: list[str], open_view: Action
    ) -> None:
        self._drafts, self._state, self._table, self._open_view = drafts, state, table, open_view
        self._kept: dict[str, object] = dict.fromkeys(_VIEWS_OF_KIND)  # what this lab's draft of each kind holds
        self._views = views
        found = (drafts.left_by_others(kind) for kind, showing in _VIEWS_OF_KIND.items() if set(showing) & set(views))
        self._offered = [draft for draft in found if draft]
        self._forgotten: list[Draft] = []  # those that can still be offered again
        self._text, self._buttons = make.html(), ButtonRow(make)
        self.widget = make.row(self._text, self._buttons.widget, look="question")

    def _bring_back(self, draft: Draft) -> str:
        self._offered.remove(draft)
        text = _files.read_text(draft.path, MAX_CHARACTERS)
        warning = None
        self._open_view(next(view for view in self._views if view in _VIEWS_OF_KIND[draft.kind]))
        if draft.kind == "game":
            notice = open_text(self._table, text)
            if self._table.safe_moment is None:  # the draft has more moves than could be opened
                warning = f"{notice} The whole draft stays in {draft.path}."
            self._table.safe_moment = None
        else:
            self._state.positions.change(read_position(text))
        self.keep_drafts()
        if not self._drafts.is_failing and not warning:
            delete(draft.path)
        return warning or f"The {draft.kind} is back."

    def _forget(self, draft: Draft) -> None:
        self._offered.remove(draft)
        self._drafts.forget(draft)
        self._forgotten.append(draft)

    def _offer_again(self) -> None:
        draft = self._forgotten.pop()
        move(draft.forgotten_path, draft.path)
        self._offered.insert(0, draft)

    def draw(self) -> None:
        self._offered = [draft for draft in self._offered if draft.path.exists()]  # another lab may have taken one
        text, presses = "", []
        if self._offered:
            draft = self._offered[0]
            text = f"An earlier lab left a {draft.kind} unsaved, on {draft.written:%d %B at %H:%M}."
            presses.append(Press("bring it back", partial(self._bring_back, draft)))
            presses.append(Press("forget it", partial(self._forget, draft)))
        elif self._drafts.is_failing:
            text = "No draft can be kept on this machine, so save your work yourself."
        elif self._forgotten:
            text = f"The {self._forgotten[-1].kind} was set aside, as {self._forgotten[-1].forgotten_path}."
            presses.append(Press("close", self._forgotten.clear))
        if self._forgotten:
            presses.append(Press(f"offer the {self._forgotten[-1].kind} again", self._offer_again))
        write(self._text, text)
        self._buttons.show(presses)
        show(self.widget, text)

    def keep_drafts(self) -> None:
        """Write what has changed, and drop the draft of what is safe."""
        state, table = self._state, self._table
        position: object = None if state.position == state.safe_position else state.position
        if state.position == state.from_table:  # the game holds it, so the draft can stay that of the position before
            position = self._kept["position"]
        if position != self._kept["position"]:
            self._drafts.keep("position", write_position(state.position) if position else None)
        moment = table.now if table.is_unsaved else None
        if moment != self._kept["game"]:
            self._drafts.keep("game", str(moment.copy()) if moment else None)
        self._kept = {"position": position, "game": moment}
