"""The five resources, the words for them, counts of their cards, and the dice that bring them."""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NoReturn, Self

from catan_lab._checks import as_builtin, check_int
from catan_lab.errors import ReadError, quote, suggest

# Two dice
WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # out of 36; also the pips on a chip
THROWS = tuple(total for total, ways in WAYS.items() for _ in range(ways))  # the total of each of the 36
CHIPS = tuple(total for total in WAYS if total != 7)  # the numbers that a chip can show
RED_CHIPS = (6, 8)  # the likeliest, which are printed in red


RESOURCES = ("wood", "brick", "wool", "grain", "ore")
DESERT = "desert"
GENERIC = "3:1"  # the harbour that takes any resource
UNKNOWN = "?"  # in place of a resource or a development card that nobody saw

_OTHER_WORDS = {
    "wood": "woods lumber forest forests 木材",
    "brick": "bricks clay hills hill レンガ",
    "wool": "sheep pasture pastures 羊毛",
    "grain": "wheat fields field 穀物 小麦",
    "ore": "stone stones rock rocks mountains mountain 鉱石",
    DESERT: "砂漠",
    GENERIC: "any generic 一般港",
}
# Any word that people type -> the kit's own word.
WORDS = {word: ours for ours, others in _OTHER_WORDS.items() for word in (ours, *others.split())}

Counts = tuple[int, ...]  # cards per resource, in the order of RESOURCES
CardsLike = Mapping[str, int] | str  # as users give them: {"ore": 2} or "2 ore"
NO_CARDS: Counts = (0,) * len(RESOURCES)


def chance(total: int) -> float:
    """The chance that one roll gives this total."""
    return WAYS[total] / 36


def fold_text(text: str) -> str:
    """Typed text without its differences of case, width and kind of space."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_unknown(word: object) -> bool:
    """Whether a typed word stands for a card that nobody saw."""
    return isinstance(word, str) and fold_text(word).strip() in (UNKNOWN, "unknown", "unknowns")


def read_resource(word: object) -> str:
    """The kit's word for a typed resource: "wool" for "Sheep"."""
    if is_unknown(word):
        raise ReadError(
            f"{quote(word)} is not a resource, and only a game's position, a discard or a move to the stash can list "
            f"unknown cards: use {', '.join(RESOURCES)}"
        )
    resource = WORDS.get(fold_text(word).strip()) if isinstance(word, str) else None
    if resource is None or resource not in RESOURCES:
        raise ReadError(f"{quote(word)} is not a resource{suggest(word, RESOURCES)}: use {', '.join(RESOURCES)}")
    return resource


def _read_kind(word: object, may_be_unknown: bool) -> str:
    return UNKNOWN if may_be_unknown and is_unknown(word) else read_resource(word)


def counts_of_one(resource: str, count: int) -> Counts:
    """Counts with cards of just one resource."""
    return tuple(count if other == resource else 0 for other in RESOURCES)


def less(cards: Counts, others: Counts) -> Counts:
    """What is left of some cards without the others, and never below 0."""
    return tuple([a - b if a > b else 0 for a, b in zip(cards, others, strict=True)])  # quicker than max()


def _tokens(phrase: str) -> list[str]:
    """The numbers and words of a phrase. Signs and fractions are kept, so that they can be refused."""
    found = re.findall(r"-?\d+(?:\.\d+)?|[^\s\d=:×-]+", phrase)
    return ["1" if token in ("a", "an") else token for token in found]


def _is_number(token: str) -> bool:
    return token[-1].isdecimal()


def _pair_with_counts(tokens: list[str], text: str) -> list[tuple[str, int]]:
    """Words with their counts. A count goes to the first neighbour that has none yet. `text` is for messages."""
    pairs = []
    rest = deque(tokens)
    while rest:
        first = rest.popleft()
        if not rest or _is_number(first) == _is_number(rest[0]):
            word, count = (UNKNOWN, str(len(first))) if set(first) == {UNKNOWN} else (first, "1")
        elif _is_number(first):
            word, count = rest.popleft(), first
        else:
            word, count = first, rest.popleft()
        if _is_number(word) or not re.fullmatch(r"\d{1,9}", count) or int(count) == 0:
            raise ReadError(f"{quote(text)} is not a list of cards: write counts of 1 or more, as in 2 wood 1 ore")
        pairs.append((word, int(count)))
    return pairs


def _read_phrase(tokens: list[str], text: str, may_be_unknown: bool) -> list[tuple[str, int]]:
    """The words and counts of a phrase, which must mean the same from either end. "wood 2 ore" does not."""
    from_left = _pair_with_counts(tokens, text)
    kinds = [(_read_kind(word, may_be_unknown), count) for word, count in from_left]
    from_right = _pair_with_counts(tokens[::-1], text)[::-1]
    if from_left != from_right:
        raise ReadError(
            f"in {quote(text)} a count could belong to the resource before it or after it: "
            "give each resource its count, as in 1 wood 2 ore"
        )
    return kinds


class Cards(dict[str, int]):
    """A read-only dict of cards per resource. A resource that is not listed counts as zero.

    In a game with unknown cards, the key "?" counts those. `counts` leaves them out.
    """

    @classmethod
    def of(cls, counts: Iterable[int]) -> Self:
        """Cards from five counts, in the order of RESOURCES."""
        return cls((resource, int(count)) for resource, count in zip(RESOURCES, counts, strict=True) if count)

    @classmethod
    def read(cls, name: str, cards: object, may_be_unknown: bool = False) -> Self:
        """Cards from a user's dict or text. `name` is the argument's, for messages."""
        cards = as_builtin(cards)
        if isinstance(cards, str):
            return cls.parse(cards, may_be_unknown)
        if not isinstance(cards, Mapping):
            raise ReadError(f'{name} must be a dict such as {{"ore": 2}} or a text such as "2 ore", not {quote(cards)}')
        counts = Counter[str]()
        for word, count in cards.items():
            kind = _read_kind(word, may_be_unknown)
            counts[kind] += check_int(f"the {kind} in {name}", count, 0)
        return cls._in_order(counts)

    @classmethod
    def parse(cls, text: str, may_be_unknown: bool = False) -> Self:
        """Cards as people type them: `2 wood 1 ore`, `wood 2, ore 1` or `a wood and 2 ore`.

        A missing count is 1, and a repeated resource is summed. If they `may_be_unknown`, `3 ?`, `3 unknown`, `???` and
        `3 cards` are each three cards that nobody saw.
        """
        folded = re.sub(r"(\?|unknown) cards?\b", r"\1", fold_text(text))
        if may_be_unknown:
            folded = re.sub(r"^\s*(\d+)(?: cards?)?\s*$", r"\1 ?", folded)
        phrases = [_tokens(phrase) for phrase in re.split(r"[,;、+]|\band\b", folded)]
        tokens = [token for phrase in phrases for token in phrase]
        if 2 * sum(map(_is_number, tokens)) == len(tokens):
            phrases = [tokens]  # every resource has a count, so the commas decide nothing
        counts = Counter[str]()
        for phrase in phrases:
            for kind, count in _read_phrase(phrase, text, may_be_unknown):
                counts[kind] += count
        return cls._in_order(counts)

    @classmethod
    def _in_order(cls, counts: Counter[str]) -> Self:
        return cls((kind, counts[kind]) for kind in (*RESOURCES, UNKNOWN) if counts[kind])

    def with_unknown(self, count: int) -> Self:
        """The named cards, and so many unknown ones."""
        return self._in_order(Counter({**self, UNKNOWN: count}))

    @cached_property
    def counts(self) -> Counts:
        """The five counts, in the order of RESOURCES."""
        return tuple([self.get(resource, 0) for resource in RESOURCES])

    def __missing__(self, word: str) -> int:
        return 0 if word in RESOURCES or word == UNKNOWN else self.get(read_resource(word), 0)

    def __str__(self) -> str:
        if not self:
            return "nothing"
        return " ".join(f"{count} {resource}" for resource, count in self.items())

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("these cards cannot be changed; copy them with dict(...)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __setattr__(self, name: str, _: object = None) -> NoReturn:
        # Equal cards are often one object, which all the games of a process share.
        raise AttributeError(f"these cards cannot be changed, nor can their {name}; copy them with dict(...)")

    __delattr__ = __setattr__


EMPTY_CARDS = Cards()
# Games ask for the same few hands again and again. The sizes of both caches are generous, and not tuned.
cards_of = lru_cache(maxsize=1 << 14)(Cards.of)


def cards_in(pile: Mapping[str, int]) -> Cards:
    """A snapshot of a pile that lists all five resources, in order."""
    return cards_of(tuple(pile.values()))


def lacking_of(cost: Iterable[int], held: Iterable[int]) -> Cards:
    """The cards of a cost that are not held. Both are counts in the order of RESOURCES."""
    return Cards.of(max(0, needed - have) for needed, have in zip(cost, held, strict=True))


@lru_cache(maxsize=512)
def cards_of_one(resource: str, count: int) -> Cards:
    """Cards of just one resource."""
    return Cards.of(counts_of_one(resource, count))
