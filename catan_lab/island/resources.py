"""The five resources, the words for them, and counts of their cards."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NoReturn, Self

from catan_lab.checks import check_int
from catan_lab.errors import ReadError, quote, suggest

RESOURCES = ("wood", "brick", "wool", "grain", "ore")
DESERT = "desert"
GENERIC = "3:1"

_OTHER_WORDS = {
    "wood": "woods lumber forest forests 木材",
    "brick": "bricks clay hills hill レンガ",
    "wool": "sheep pasture pastures 羊毛",
    "grain": "wheat fields field 穀物 小麦",
    "ore": "stone stones rock rocks mountains mountain 鉱石",
    DESERT: "砂漠",
    GENERIC: "any generic 一般港",
}
WORDS = {word: ours for ours, others in _OTHER_WORDS.items() for word in (ours, *others.split())}

Counts = tuple[int, ...]  # cards per resource, in the order of RESOURCES
CardsLike = Mapping[str, int] | str  # as users give them: {"ore": 2} or "2 ore"
NO_CARDS: Counts = (0,) * len(RESOURCES)


def fold(text: str) -> str:
    """Typed text without its differences of case, width and kind of space."""
    return unicodedata.normalize("NFKC", text).casefold()


def read_resource(word: object) -> str:
    resource = WORDS.get(fold(word).strip()) if isinstance(word, str) else None
    if resource is None or resource not in RESOURCES:
        raise ReadError(f"{quote(word)} is not a resource{suggest(word, RESOURCES)}: use {', '.join(RESOURCES)}")
    return resource


def only(resource: str, count: int) -> Counts:
    return tuple(count if other == resource else 0 for other in RESOURCES)


def _tokens(phrase: str) -> list[str]:
    found = re.findall(r"-?\d+(?:\.\d+)?|[^\s\d=:×-]+", phrase)
    return ["1" if token in ("a", "an") else token for token in found]


def _is_number(token: str) -> bool:
    return token[-1].isdecimal()


def _lots(tokens: list[str], text: str) -> list[tuple[str, int]]:
    """Resources with their counts. A count goes to the first neighbour that has none yet."""
    lots = []
    at = 0
    while at < len(tokens):
        pair = sorted(tokens[at : at + 2], key=_is_number)
        if list(map(_is_number, pair)) == [False, True]:
            word, count = pair
            at += 2
        else:
            word, count = tokens[at], "1"
            at += 1
        if _is_number(word) or not re.fullmatch(r"\d{1,9}", count) or not int(count):
            raise ReadError(f"{quote(text)} is not a list of cards: write counts of 1 or more, as in 2 wood 1 ore")
        lots.append((read_resource(word), int(count)))
    return lots


class Cards(dict[str, int]):
    """A read-only dict of cards per resource. A resource that is not listed counts as zero."""

    @classmethod
    def of(cls, counts: Iterable[int]) -> Self:
        return cls((resource, int(count)) for resource, count in zip(RESOURCES, counts, strict=True) if count)

    @classmethod
    def read(cls, name: str, cards: object) -> Self:
        if isinstance(cards, str):
            return cls.parse(cards)
        if not isinstance(cards, Mapping):
            raise ReadError(f'{name} must be a dict such as {{"ore": 2}} or a text such as "2 ore", not {quote(cards)}')
        counts = dict.fromkeys(RESOURCES, 0)
        for word, count in cards.items():
            resource = read_resource(word)
            counts[resource] += check_int(f"the {resource} in {name}", count, 0)
        return cls.of(counts.values())

    @classmethod
    def parse(cls, text: str) -> Self:
        """Cards as people type them: `2 wood 1 ore`, `wood 2, ore 1` or `a wood and 2 ore`.

        A missing count is 1, and a repeated resource is summed.
        """
        phrases = [_tokens(phrase) for phrase in re.split(r"[,;、+]|\band\b", fold(text))]
        tokens = [token for phrase in phrases for token in phrase]
        if 2 * sum(map(_is_number, tokens)) == len(tokens):
            phrases = [tokens]  # every resource has a count, so the commas decide nothing
        counts = dict.fromkeys(RESOURCES, 0)
        for phrase in phrases:
            lots = _lots(phrase, text)
            if lots != _lots(phrase[::-1], text)[::-1]:
                raise ReadError(
                    f"in {quote(text)} a count could belong to the resource before it or after it: "
                    "give each resource its count, as in 1 wood 2 ore"
                )
            for resource, count in lots:
                counts[resource] += count
        return cls.of(counts.values())

    @cached_property
    def counts(self) -> Counts:
        return tuple([self.get(resource, 0) for resource in RESOURCES])

    def __missing__(self, word: str) -> int:
        return 0 if word in RESOURCES else self.get(read_resource(word), 0)

    def __str__(self) -> str:
        return " ".join(f"{count} {resource}" for resource, count in self.items()) or "nothing"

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
cards_of = lru_cache(maxsize=1 << 14)(Cards.of)


def cards_in(pile: Mapping[str, int]) -> Cards:
    """A snapshot of a pile that lists all five resources, in order."""
    return cards_of(tuple(pile.values()))


@lru_cache(maxsize=512)
def alike(resource: str, count: int) -> Cards:
    return Cards.of(only(resource, count))
