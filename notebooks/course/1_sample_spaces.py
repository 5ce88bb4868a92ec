# %% text
# # 1. Why is a 6 worth five times a 2?
#
# In Catan, two dice are rolled, and every tile with that total pays a card to the settlements at its corners. The red
# houses on the map are yours. Some numbers pay much more often than others, and the dots on each chip, its *pips*,
# say how much.
#
# **By the end you can:**
#
# - list the equally likely outcomes of an experiment;
# - find a chance by counting them;
# - check a chance by simulation.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(1, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(360 / 11)  # a usual guess

# %% text
# ## Experiment
#
# Start with few throws, and press *run again* several times. Then take more. What shape appears? Would one die
# numbered 2 to 12 do the same?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# The *sample space* is the list of all that can happen. If its outcomes are equally likely, the chance of an event is
# the number of outcomes in it, divided by the number of all outcomes.
#
# Totals are not equally likely, but pairs of faces are. Here they are, with one die down the side and the other along
# the top.

# %%
faces = np.arange(1, 7)
totals = faces[:, None] + faces
totals

# %% exercise
ways = (totals == given.chip).sum()
lesson.check("ways", ways)

# %% teacher
# **Solution.** Each total lies on one diagonal of the table. The 2 has one cell and the 6 has five, which answers the
# title.

# %% exercise
lesson.check("chance", ways / 36)

# %% teacher
# **Solution.** Divide by the 36 cells. Dividing by the eleven totals is the classic mistake; send those students back
# to the second kind of die in the experiment.

# %% text
# Two events that cannot happen together share no outcome, so their counts add, and so do their chances.

# %% exercise
lesson.check("corner", np.isin(totals, given.chips).mean())

# %% teacher
# **Solution.** One roll has one total, so add the pips of the three chips and divide by 36.

# %% text
# ## Check with code
#
# `rng = np.random.default_rng()` makes a source of random numbers, and `rng.integers(1, 7, size=5)` rolls five dice.


# %% exercise
def count(total):
    return sum(red + blue == total for red in range(1, 7) for blue in range(1, 7))


lesson.check("count", count)

# %% teacher
# **Solution.** Any way of going through all 36 ordered pairs will do. The closed form is `6 - abs(total - 7)`.

# %% exercise
rolls = np.random.default_rng(1).integers(1, 7, size=(100_000, 2)).sum(axis=1)
lesson.check("simulate", np.isin(rolls, given.paying).mean())

# %% teacher
# **Solution.** Everyone gets a slightly different share, and all are near the counted one. Lesson 6 says how near.

# %% text
# ## The full race
#
# In the Rally, a car pays its way across the island with these cards. Here is how long you wait for a single card of
# your best resource, in turns of four rolls. The kit counted every way that the dice can fall, just as you did for
# one roll.

# %%
cl.time_to_afford(me.replace(seat=4), {given.resource: 1})

# %% text
# ## Stretch

# %% exercise
lesson.check("stretch", 1 - (1 - ways / 36) ** 4)

# %% teacher
# **Solution.** Four times the chance counts a round with two hits twice. The opposite event, no hit at all, is a
# plain product.
