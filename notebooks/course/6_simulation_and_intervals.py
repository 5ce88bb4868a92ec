# %% text
# # 6. How many games show that one buoy is better?
#
# Where no formula is at hand, play many games and take the mean. But each run gives a different mean. How far can one
# be trusted? And were last night's dice really unfair?
#
# **By the end you can:**
#
# - say how the error of a mean shrinks with the number of games;
# - compute and read a 95% interval;
# - test whether counts fit fair dice.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import numpy as np
from scipy import stats

import catan_lab as cl

lesson = cl.Lesson(6, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(30)  # a usual guess

# %% text
# ## Experiment
#
# Each line is one study's interval for the mean lap time. Give the studies four times as many laps. What happens to
# the lengths? And to the number that miss?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# Over independent games variances add, as in lesson 2. So the mean of *n* games has the spread of one game divided by
# the root of *n*. This is its *standard error*, and that it shrinks to nothing is the *law of large numbers*.
#
# Such means also fall in a bell shape, with 95% of them within 1.96 standard errors of the truth. So an interval that
# reaches that far to each side covers the truth in 95% of studies.

# %% exercise
lesson.check("error", given.spread / np.sqrt(100))

# %% teacher
# **Solution.** A hundred times the work buys one more digit.


# %% exercise
def half_width(sample):
    return 1.96 * sample.std(ddof=1) / np.sqrt(len(sample))


lesson.check("half_width", half_width)

# %% teacher
# **Solution.** The true spread is unknown, so the sample's stands in. For small samples Student's t replaces 1.96,
# which is why the smallest studies in the experiment miss a little too often.

# %% exercise
lesson.check("games", 2 * (1.96 * given.spread / given.gap) ** 2)

# %% teacher
# **Solution.** With this many, the gap shows in only about half of all studies. To be fairly sure of seeing it, take
# twice as many.

# %% text
# ## Check with code
#
# Dice always look a little unfair. To judge an evening, measure its misfit with one number, and ask how often fair
# dice do as badly. That share is the *p-value*. It is not the chance that the dice are fair.

# %%
chances = np.array([6 - abs(total - 7) for total in range(2, 13)]) / 36
given.counts

# %% exercise
expected = given.counts.sum() * chances
misfit = ((given.counts - expected) ** 2 / expected).sum()
lesson.check("misfit", misfit)

# %% teacher
# **Solution.** This is the chi-squared statistic. Dividing by the expected count lets rare totals have their say.

# %% exercise
lesson.check("unfair", stats.chi2.sf(misfit, 10))

# %% teacher
# **Solution.** These counts came from fair dice. If the class has different seeds, about one student in twenty will
# get less than 5% all the same.

# %% text
# ## The full race
#
# Here bots play whole Regattas. Is any seat better? See how little a few dozen games can tell.

# %%
study = cl.simulate("regatta", games=36, bots=["sprinter"] * 4, board=me.board, seed=1)
study.win_rates("seat").plot()

# %% text
# ## Stretch

# %% exercise
lesson.check("stretch", 1 - 0.95**9)

# %% teacher
# **Solution.** Whoever looks at enough comparisons finds one. Decide what to compare before looking, or test the find
# again on fresh games.
