"""The five resources, the words for them, and counts of their cards."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NoReturn, Self

from catan_lab.checks import check_int
from catan_lab.errors import ReadError, quote, suggest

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


def fold_text(text: str) -> str:
    """Typed text without its differences of case, width and kind of space."""
    return unicodedata.normalize("NFKC", text).casefold()


def read_resource(word: object) -> str:
    """The kit's word for a typed resource: "wool" for "Sheep"."""
    resource = WORDS.get(fold_text(word).strip()) if isinstance(word, str) else None
    if resource is None or resource not in RESOURCES:
        raise ReadError(f"{quote(word)} is not a resource{suggest(word, RESOURCES)}: use {', '.join(RESOURCES)}")
    return resource


def counts_of_one(resource: str, count: int) -> Counts:
    """Counts with cards of just one resource."""
    return tuple(count if other == resource else 0 for other in RESOURCES)


def _tokens(phrase: str) -> list[str]:
    """The numbers and words of a phrase. Signs and fractions are kept, so that they can be refused."""
    found = re.findall(r"-?\d+(?:\.\d+)?|[^\s\d=:×-]+", phrase)
    return ["1" if token in ("a", "an") else token for token in found]


def _is_number(token: str) -> bool:
    return token[-1].isdecimal()


def _pair_with_counts(tokens: list[str], text: str) -> list[tuple[str, int]]:
    """Resources with their counts. A count goes to the first neighbour that has none yet. `text` is for messages."""
    pairs = []
    rest = deque(tokens)
    while rest:
        first = rest.popleft()
        if not rest or _is_number(first) == _is_number(rest[0]):
            word, count = first, "1"
        elif _is_number(first):
            word, count = rest.popleft(), first
        else:
            word, count = first, rest.popleft()
        if _is_number(word) or not re.fullmatch(r"\d{1,9}", count) or int(count) == 0:
            raise ReadError(f"{quote(text)} is not a list of cards: write counts of 1 or more, as in 2 wood 1 ore")
        pairs.append((read_resource(word), int(count)))
    return pairs


def _read_phrase(tokens: list[str], text: str) -> list[tuple[str, int]]:
    """The resources and counts of a phrase, which must mean the same from either end. "wood 2 ore" does not."""
    from_left = _pair_with_counts(tokens, text)
    from_right = _pair_with_counts(tokens[::-1], text)[::-1]
    if from_left != from_right:
        raise ReadError(
            f"in {quote(text)} a count could belong to the resource before it or after it: "
            "give each resource its count, as in 1 wood 2 ore"
        )
    return from_left


class Cards(dict[str, int]):
    """A read-only dict of cards per resource. A resource that is not listed counts as zero."""

    @classmethod
    def of(cls, counts: Iterable[int]) -> Self:
        """Cards from five counts, in the order of RESOURCES."""
        return cls((resource, int(count)) for resource, count in zip(RESOURCES, counts, strict=True) if count)

    @classmethod
    def read(cls, name: str, cards: object) -> Self:
        """Cards from a user's dict or text. `name` is the argument's, for messages."""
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
        phrases = [_tokens(phrase) for phrase in re.split(r"[,;、+]|\band\b", fold_text(text))]
        tokens = [token for phrase in phrases for token in phrase]
        if 2 * sum(map(_is_number, tokens)) == len(tokens):
            phrases = [tokens]  # every resource has a count, so the commas decide nothing
        counts = dict.fromkeys(RESOURCES, 0)
        for phrase in phrases:
            for resource, count in _read_phrase(phrase, text):
                counts[resource] += count
        return cls.of(counts.values())

    @cached_property
    def counts(self) -> Counts:
        """The five counts, in the order of RESOURCES."""
        return tuple([self.get(resource, 0) for resource in RESOURCES])

    def __missing__(self, word: str) -> int:
        return 0 if word in RESOURCES else self.get(read_resource(word), 0)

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


@lru_cache(maxsize=512)
def cards_of_one(resource: str, count: int) -> Cards:
    """Cards of just one resource."""
    return Cards.of(counts_of_one(resource, count))
