"""What is in the box (rule B2), and how many can play."""

from catan_lab.island.resources import RESOURCES

BANK = 19  # cards of each resource
ALL_RESOURCE_CARDS = BANK * len(RESOURCES)
PIECES = {"road": 15, "settle": 5, "city": 4}  # per player, by the move that places one
DECK = {"knight": 14, "point": 5, "roads": 2, "plenty": 2, "monopoly": 2}  # the development cards
NOUN = {"road": "road", "settle": "settlement", "city": "city"}
PLURAL = {"road": "roads", "settle": "settlements", "city": "cities"}
FEWEST_PLAYERS = 3
MOST_PLAYERS = 4
