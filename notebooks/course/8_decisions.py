# %% text
# # 8. Build or sail, and should the player who is behind gamble?
#
# A city costs cards now, and brings more later. A short cut may win the race, or lose it by a mile. Chances alone do
# not say what to do: that depends on what you want.
#
# **By the end you can:**
#
# - compare two plans by their expected cost, and find where they break even;
# - leave sunk costs out of a choice;
# - tell the best mean from the best chance of winning.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(8, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(1)  # a usual guess

# %% text
# ## Experiment
#
# In this simple race any card pays. Move the ship towards the finish. Where does building stop paying? Does it also
# change how sure the time is?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# List the choices, work out what each leads to, and compare them by one measure. First take the mean time, and let
# cards flow in evenly.

# %%
income, more, left = given.income, given.more, given.left
left / income  # the turns without building

# %% exercise
lesson.check("build", 5 / income + left / (income + more))

# %% teacher
# **Solution.** Two stretches at two speeds.

# %% exercise
lesson.check("last", 5 * (income + more) / more)

# %% teacher
# **Solution.** From R / income = 5 / income + R / (income + more). The city must run long enough to bring back its
# five cards.

# %% exercise
lesson.check("sunk", 5 * 1 - 4)

# %% teacher
# **Solution.** Build it. The project as a whole was a loss, but the roads are paid for whatever you do now.

# %% text
# A race pays nothing for a good mean, though. If you are behind, a sure loss is worth no more than a wild one.

# %% exercise
q = given.escape
lesson.check("gamble", 1 - (1 - q) ** 3)

# %% teacher
# **Solution.** The sure way has no chance at all, however good its mean. Those who trail should seek variance, and
# those who lead should avoid it.

# %% text
# ## Check with code


# %% exercise
def first(q, r):
    return q / (1 - (1 - q) * (1 - r))


lesson.check("first", first)

# %% teacher
# **Solution.** The first-step trick once more. With equal chances, going first is worth more than half.

# %% text
# Simulating is a good check. With even chances on both sides, what does your function say?

# %%
mine, theirs = np.random.default_rng(1).geometric(0.5, size=(2, 100_000))
(mine <= theirs).mean()

# %% text
# ## The full race
#
# The kit makes the choice between building and sailing afresh for every hand. These are the turns that the option of
# a city saves, by the tolls already paid out of eighteen.


# %%
def turns(paid, *builds):
    return cl.regatta_time(me, me.board.buoys[0], tolls_paid=paid, builds=builds, tolerance=0.05).mean()


{paid: round(max(0, turns(paid) - turns(paid, given.build)), 1) for paid in (6, 10, 14)}

# %% text
# In `cl.lab()` you can now play a race yourself, with hints, and see in its review what was luck and what was you.
#
# ## Stretch

# %% exercise
lesson.check("stretch", max(0.75**3, first(q, 0.25)))

# %% teacher
# **Solution.** On the sure way the rival must fail three times. Ask how strong the rival must be before the desert is
# the better way.
