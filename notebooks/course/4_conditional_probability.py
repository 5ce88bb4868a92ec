# %% text
# # 4. What does a 7 cost, and which pile should the thief pick?
#
# When a 7 is rolled, anyone with more than seven cards in hand loses half, rounded down. Then the roller steals a
# card. In the Rally you may put cards in a *stash*, which a 7 does not touch, though a thief can.
#
# **By the end you can:**
#
# - find a chance given that something has happened;
# - split a chance by cases;
# - turn a condition round with Bayes' rule.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
from scipy import stats

import catan_lab as cl

lesson = cl.Lesson(4, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(17)  # a usual guess

# %% text
# ## Experiment
#
# Stash one card, then two. Does each stashed card help as much as the one before? What is the least that you must
# stash to be safe?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# To know that something happened is to strike out the outcomes in which it did not. The chance of A *given* B is the
# share of B in which A holds as well: P(A | B) = P(A and B) / P(B).

# %% exercise
risk = 1 - (5 / 6) ** 4
lesson.check("risk", risk)

# %% teacher
# **Solution.** A little more than half of all rounds have a 7. Most people think of their own roll only.

# %% exercise
lesson.check("cost", risk * (given.cards // 2))

# %% teacher
# **Solution.** Split by cases: with a 7 the loss is certain, and without one it is nothing. A second 7 finds at most
# seven cards.

# %% exercise
pips = sum(6 - abs(chip - 7) for chip in given.chips)
lesson.check("paid", pips / 30)

# %% teacher
# **Solution.** Thirty outcomes are left, still equally likely, and all that pay are among them.

# %% text
# When something can come about in several ways, weigh the chance in each case by the chance of that case, and add. A
# thief who wants ore and may choose should take the pile where ore has the larger *share*, not the larger count. This
# one leaves it to a coin.

# %% exercise
from_hand, from_stash = 2 / given.cards, 2 / given.stash
lesson.check("blind", from_hand / 2 + from_stash / 2)

# %% teacher
# **Solution.** Draw the tree: first the pile, then the card. The cards are not equally likely, so the piles cannot be
# pooled.

# %% exercise
lesson.check("which", from_stash / (from_hand + from_stash))

# %% teacher
# **Solution.** This is Bayes' rule: of the two branches that end in ore, the stash's is the thicker.

# %% text
# ## Check with code


# %% exercise
def insured(cards, stashed):
    hand = cards - stashed
    return risk * (hand // 2) if hand > 7 else 0


lesson.check("insured", insured)

# %% teacher
# **Solution.** The insurance is nearly all or nothing. The card that brings the hand down to seven saves almost the
# whole loss.

# %% text
# ## The full race
#
# What is the stash worth over a whole route, with the best play either way?

# %%
route = cl.cheapest_route(me, "C2", avoid_desert=True)
bare = me.replace(rules=cl.Rules(stash=False))
cl.compare({"with a stash": cl.rally_time(me, route), "without": cl.rally_time(bare, route, tolerance=0.1)})

# %% text
# ## Stretch

# %% exercise
lesson.check("stretch", stats.binom.sf(1, 4, 1 / 6) / risk)

# %% teacher
# **Solution.** Two or more lies wholly inside one or more, so the joint chance is just that of two or more.
