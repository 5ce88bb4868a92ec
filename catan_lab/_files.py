"""Reading and writing users' files.

Whatever a user saves goes through `save`, which replaces only the kit's own untouched file of the same kind. It tells
by a checksum, which it leaves in a comment, or beside a CSV file, which has no place for one.
"""

import io
import os
import re
import stat
import uuid
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from catan_lab._checks import check_bool
from catan_lab.errors import CatanError, LimitError, ReadError, quote

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet may run a cell that starts so
_LAST_BYTES = {"png": 12, "gif": 1}  # how many bytes end a file of this kind, and must stay behind the comment
_MARKUP_KINDS = ("html", "svg", "graphml", "gexf")  # each is the name of its outermost element
_PAGE_MARKS = (b'class="catan-replay-page"', b'class="plotly-graph-div"', b'name="color-scheme"')  # the last: a report


def check_path(name: str, value: object) -> Path:
    """`value` as a Path, if it can name a file or a folder. It need not exist."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str):
        raise ReadError(f"{name} must be the name of a file or folder, as a text or a Path, not {quote(value)}")
    if "\0" in text:
        raise ReadError(f"{name} holds a NUL character, which no file name can: {quote(text)}")
    return Path(text)


def check_suffix(path: object, suffixes: Sequence[str]) -> str:
    """The ending of a file's name, in lower case, if it is one of these."""
    target = check_path("path", path)
    if target.suffix.lower() not in suffixes:
        raise ReadError(f"cannot save as {quote(target.name)}: change the suffix to {' or '.join(suffixes)}")
    return target.suffix.lower()


def read_text(path: FilePath, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` characters."""
    source = check_path("path", path)
    try:
        with source.open("rb") as file:
            text = decode_text(file, str(path), limit + 1)
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}; check the name and the folder") from None
    if len(text) > limit:
        raise LimitError(f"{path} is over the limit of {limit:,} characters; check that it is the right file")
    return text


def decode_text(file: BinaryIO, name: str, most_characters: int | None = None) -> str:
    """The UTF-8 text of a file or an upload, with plain line ends and no byte-order mark. `name` is for messages."""
    not_utf8 = f'{name} is not UTF-8 text; save it again with the encoding "UTF-8" (in a spreadsheet, "CSV UTF-8")'
    try:
        with io.TextIOWrapper(file, encoding="utf-8-sig") as reader:
            text = reader.read(most_characters)
    except UnicodeDecodeError:
        raise ReadError(not_utf8) from None
    if "\0" in text:  # as in UTF-16, which can pass for UTF-8
        raise ReadError(not_utf8)
    return text


def save(path: FilePath, content: bytes, kind: str, overwrite: bool, loaded_from: int | None = None) -> None:
    """Write a "game", "csv", "png", "gif", "pdf", "html", "svg", "graphml" or "gexf" file, but over nobody's work.

    `loaded_from` is the CRC-32 of a file whose whole meaning is in `content`, so that it too may be replaced.
    """
    check_replaceable(path, kind, overwrite, content, (zlib.crc32(content), loaded_from))
    if kind == "csv":
        _note_checksum(path, content)
    write_whole(path, signed(content, kind))


def check_replaceable(
    path: FilePath, kind: str, overwrite: bool, new: bytes, replaceable: Container[int | None] = ()
) -> None:
    """Refuse a file that `save` would keep. Ask before long work, whose result would otherwise be lost."""
    if not check_bool("overwrite", overwrite) and (reason := reason_to_keep(path, kind, new, replaceable)):
        raise CatanError(
            f"{path} is kept, since it {reason}; use another name, or pass overwrite=True (in a shell, --overwrite)"
        )


def reason_to_keep(path: FilePath, kind: str, new: bytes = b"", replaceable: Container[int | None] = ()) -> str | None:
    """Why this file must not give way to one of that kind, or None. A file whose CRC-32 is in `replaceable` is no loss.

    `new` is the content to come, if it is known. For a table, its headings will do.
    """
    with _writing_to(path) as target:
        if not target.exists():
            return None
        if not os.access(target, os.W_OK):
            return "is read-only"
        old = target.read_bytes()
        if kind == "game":  # as it is read, since Git and editors change these unasked
            old = old.removeprefix(_BYTE_ORDER_MARK.encode()).replace(b"\r\n", b"\n")
        is_untouched = _is_noted(target, old) if kind == "csv" else is_signed(old, kind)
    if is_untouched and new and _subject(old, kind) != _subject(new, kind):
        return f"holds another kind of {'table' if kind == 'csv' else 'page'}"
    if is_untouched or not old or zlib.crc32(old) in replaceable:
        return None
    return "was made or edited elsewhere, or is another kind of file"


def _subject(content: bytes, kind: str) -> list[bytes]:
    """What tells the kit's tables apart, or its pages. A table's later columns differ from race to race."""
    if kind == "csv":
        headings = content.removeprefix(_BYTE_ORDER_MARK.encode())
        return headings.removeprefix(b"move,").split(b",", 2)[:2]  # so a game's moves and turns are of one kind
    return [mark for mark in _PAGE_MARKS if kind == "html" and mark in content][:1]


def signed(content: bytes, kind: str) -> bytes:
    """The content with its checksum in a comment."""
    end = len(content) - _LAST_BYTES.get(kind, 0)
    return content[:end] + _comment(content, kind) + content[end:]


def is_signed(content: bytes, kind: str) -> bool:
    """Whether this is a file of that kind, just as `signed` gave it."""
    if kind in _MARKUP_KINDS and not re.match(rb"(\s*<[?!][^>]*>)*\s*<" + kind.encode(), content):
        return False
    end = len(content) - _LAST_BYTES.get(kind, 0)
    start = end - len(_comment(b"", kind))
    return content == signed(content[:start] + content[end:], kind)


def _comment(content: bytes, kind: str) -> bytes:
    """Its length depends only on the kind."""
    text = b"saved by Catan Lab, " + _checksum(content)
    match kind:
        case "csv":
            return b""
        case "game":
            return b"# " + text + b"\n"
        case "pdf":
            return b"\n% " + text + b"\n"
        case "gif":
            return b"\x21\xfe" + len(text).to_bytes(1) + text + b"\0"
        case "png":
            data = b"Comment\0" + text
            return len(data).to_bytes(4) + b"tEXt" + data + zlib.crc32(b"tEXt" + data).to_bytes(4)
    return b"<!-- " + text + b" -->\n"


def _checksum(content: bytes) -> bytes:
    return f"{zlib.crc32(content):08x}".encode()


def _checksum_file(table: Path) -> Path:
    return table.with_name(f".{table.name}.checksum")


def _is_noted(table: Path, content: bytes) -> bool:
    note = _checksum_file(table)
    return note.is_file() and _checksum(content) in note.read_bytes().split()


def _note_checksum(path: FilePath, content: bytes) -> None:
    """An untouched table's old checksum stays beside the new one, in case the new table cannot be written."""
    with _writing_to(path) as table:
        checksums = {_checksum(content)}
        with suppress(OSError):  # there may be no old table
            if _is_noted(table, old := table.read_bytes()):
                checksums.add(_checksum(old))
        _replace(_checksum_file(table), b" ".join(sorted(checksums)))


def write_whole(path: FilePath, content: str | bytes) -> None:
    """Write all of `content` or leave the old file as it was. It replaces any file, so exports use `save`."""
    with _writing_to(path) as target:
        _replace(target, content.encode() if isinstance(content, str) else content)


@contextmanager
def _writing_to(path: FilePath) -> Iterator[Path]:
    """The file that `path` leads to, through any links. The system's errors become the kit's."""
    try:
        target = Path(os.path.realpath(check_path("path", path)))
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(target.stat().st_mode):
                raise CatanError(f"cannot write {path}, which is a folder, a pipe or a device; name a file")
        yield target
    except OSError as error:
        raise CatanError(f"cannot write {path}: {error.strerror}; nothing was changed") from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            _copy_permissions(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    with suppress(OSError):  # the source may not exist, a disk may lack permissions, and only root gives files away
        old = source.stat()
        target.chmod(stat.S_IMODE(old.st_mode))
        if os.name == "posix":
            os.chown(target, -1, old.st_gid)
            os.chown(target, old.st_uid, -1)


def save_csv(path: FilePath, table: "pd.DataFrame", overwrite: bool) -> None:
    """A table for a spreadsheet, which needs the byte-order mark and must not take a name for a formula."""
    text_columns = table.select_dtypes(exclude=["number", "bool"])
    escaped: dict[Any, pd.Series] = {name: table[name].astype(object).map(_escape_formula) for name in text_columns}
    save(path, (_BYTE_ORDER_MARK + table.assign(**escaped).to_csv(index=False)).encode(), "csv", overwrite)


def _escape_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def asset(package: str, name: str) -> str:
    """A script or a style sheet that ships with the kit."""
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")
