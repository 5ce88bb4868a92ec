"""Saving an export with a checksum in a comment, by which a later save can tell that nobody has edited the file."""

import html
import json
import zlib

from catan_lab import files
from catan_lab.checks import check_bool
from catan_lab.errors import CatanError

# How many bytes end a file of each kind, and must stay last.
_ENDINGS = {".png": 12, ".gif": 1}
# Release 0.1.0 did not sign its replays, and programs that saved one must still be able to save it again.
# They differ only in the title, the version of plotly.js and the game, which stand between these pairs of marks.
_FIRST_REPLAY_MARKS = (
    (b"<title>", b"</title>"),
    (b"exports = module.exports;\n/**\n* plotly.js ", b"\n;return module.exports;"),
    (b'\nmount(document.getElementById("replay"), ', b", 0, () => {}).focus();"),
)
_FIRST_REPLAY_CHECKSUM = 0x04D6F7F8  # of all the rest


def write_signed(path: files.FilePath, content: bytes, overwrite: bool) -> None:
    """Write a PNG, a GIF or a file of XML or HTML, but not over someone's work unless `overwrite` is set."""
    target = files.check_path("path", path)
    suffix = target.suffix.lower()
    if not check_bool("overwrite", overwrite):
        try:
            old = target.read_bytes()
        except FileNotFoundError:
            old = b""
        except OSError as error:
            raise CatanError(f"cannot write {path}: {error.strerror}; nothing was changed") from None
        if old and not _is_untouched(old, suffix):
            raise CatanError(
                f"{path} was made or edited elsewhere, and is kept; "
                "use another name, or pass overwrite=True (in a shell, --overwrite)"
            )
    files.write_whole(path, _signed(content, suffix))


def _is_untouched(content: bytes, suffix: str) -> bool:
    return content == _signed(_without_signature(content, suffix), suffix) or _is_first_replay(content)


def _is_first_replay(content: bytes) -> bool:
    """Whether this is a page as release 0.1.0 wrote it. An edit inside plotly.js or to the game's values may pass."""
    fixed, varying, rest = b"", [], content
    for opening, closing in _FIRST_REPLAY_MARKS:
        before, found_opening, rest = rest.partition(opening)
        between, found_closing, rest = rest.partition(closing)
        fixed += before + found_opening + found_closing
        varying.append(between)
    if zlib.crc32(fixed + rest) != _FIRST_REPLAY_CHECKSUM:
        return False
    title, _plotly, game = varying
    try:
        return title == html.escape(json.loads(game)["title"]).encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _comment(checksum: int, suffix: str) -> bytes:
    """Its length depends only on the suffix."""
    text = f"saved by Catan Lab, {checksum:08x}".encode()
    if suffix == ".gif":
        return b"\x21\xfe" + len(text).to_bytes(1) + text + b"\0"
    if suffix == ".png":
        data = b"Comment\0" + text
        return len(data).to_bytes(4) + b"tEXt" + data + zlib.crc32(b"tEXt" + data).to_bytes(4)
    return b"<!-- " + text + b" -->\n"


def _signed(content: bytes, suffix: str) -> bytes:
    end = len(content) - _ENDINGS.get(suffix, 0)
    return content[:end] + _comment(zlib.crc32(content), suffix) + content[end:]


def _without_signature(content: bytes, suffix: str) -> bytes:
    end = len(content) - _ENDINGS.get(suffix, 0)
    return content[: end - len(_comment(0, suffix))] + content[end:]
