"""Keeping drafts of unsaved work, and offering those that an earlier lab has left."""

from functools import partial

from catan_lab import files
from catan_lab.game.saving import MAX_CHARACTERS
from catan_lab.widgets.lab.drafts import Draft, Drafts, forget
from catan_lab.widgets.lab.lab_state import LabState
from catan_lab.widgets.lab.position_file import read_position, write_position
from catan_lab.widgets.lab.table.file_panel import open_text
from catan_lab.widgets.lab.table.table_state import TableState
from catan_lab.widgets.parts.controls import Action, ButtonRow, Controls, Press, show, write

_VIEW_OF_KIND = {"game": "table", "position": "board"}


class Recovery:
    """`views` are the names of those that the lab has, and `open_view` opens one."""

    def __init__(self, state: LabState, table: TableState, make: Controls, views: list[str], open_view: Action) -> None:
        self._state, self._table, self._open_view = state, table, open_view
        self._drafts = Drafts()
        self._kept: dict[str, object] = dict.fromkeys(_VIEW_OF_KIND)  # what this lab's draft of each kind holds
        found = (self._drafts.left_by_others(kind) for kind, view in _VIEW_OF_KIND.items() if view in views)
        self._offered = [draft for draft in found if draft]
        self._text, self._buttons = make.html(), ButtonRow(make)
        self.widget = make.row(self._text, self._buttons.widget, look="question")

    def _bring_back(self, draft: Draft) -> str:
        self._offered.remove(draft)
        text = files.read_text(draft.path, MAX_CHARACTERS)
        warning = None
        self._open_view(_VIEW_OF_KIND[draft.kind])
        if draft.kind == "game":
            notice = open_text(self._table, text)
            if self._table.safe_moment is None:  # the draft has more moves than could be opened
                warning = f"{notice} The whole draft stays in {draft.path}."
            self._table.safe_moment = None
        else:
            self._state.positions.change(read_position(text))
        self.keep_drafts()
        if not self._drafts.is_failing and not warning:
            forget(draft.path)
        return warning or f"The {draft.kind} is back."

    def _forget(self, draft: Draft) -> None:
        self._offered.remove(draft)
        forget(draft.path)

    def draw(self) -> None:
        draft = next(iter(self._offered), None)
        presses = []
        if draft:
            write(self._text, f"An earlier lab left a {draft.kind} unsaved, on {draft.written:%d %B at %H:%M}.")
            presses.append(Press("bring it back", partial(self._bring_back, draft)))
            presses.append(Press("forget it", partial(self._forget, draft)))
        elif self._drafts.is_failing:
            write(self._text, "No draft can be kept on this machine, so save your work yourself.")
        self._buttons.show(presses)
        show(self.widget, draft or self._drafts.is_failing)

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
