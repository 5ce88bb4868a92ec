# %% text
# # 5. How long until the next toll?
#
# In the Regatta, a ship sails round the island and pays a toll at each harbour: two cards of its resource, or three
# alike. It is tempting to divide the whole bill by the mean income. That answer is wrong, and far too hopeful.
#
# **By the end you can:**
#
# - describe a wait by its states and the chances of moving between them;
# - solve for the mean wait, by hand and with a matrix;
# - say why the bill over the mean income fails.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(5, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(given.bill / given.income)  # a usual guess

# %% text
# ## Experiment
#
# One tile pays you one card whenever its number comes. Compare the mean wait with the bill over the mean income. When
# do they agree? Now let a 7 take your cards.

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# All that matters for the future is how many cards you hold now, and not how you came by them. Such a process is a
# *Markov chain*, and what you hold is its *state*.
#
# Give each state its mean wait. One roll passes, and then you are in some state, with that state's wait ahead. That
# makes one equation for each state, as in the desert.

# %%
p, r = given.p, given.r  # the chances of your two best numbers

# %% exercise
lesson.check("two", 1 / p + 1 / p)

# %% teacher
# **Solution.** Two geometric waits, one after the other. Here the bill over the income is right, since no card is
# wasted.

# %% exercise
lesson.check("lumps", 2 / p)

# %% teacher
# **Solution.** The states are 0, 2 and 4 cards. The fourth card was waited for and not used.

# %% exercise
either = p + r
lesson.check("both", 1 / either + p / either / r + r / either / p)

# %% teacher
# **Solution.** Wait for either. With chance p / (p + r) it was the first kind, and the second is still to come; and
# the other way round. Spare cards of the first kind are no help.

# %% text
# ## Check with code
#
# Put the chances of moving among the unfinished states in a matrix Q. All the equations together then read m = 1 + Q
# m, where m is the list of mean waits. `np.linalg.solve(A, b)` solves A m = b, and `np.eye(n)` is the matrix that
# changes nothing.


# %% exercise
def steps(Q):
    return np.linalg.solve(np.eye(len(Q)) - Q, np.ones(len(Q)))[0]


lesson.check("steps", steps)

# %% teacher
# **Solution.** Move Q m to the left, to get (I - Q) m = 1.

# %% exercise
Q = np.array([[1 - p, p], [1 / 6, 1 - p - 1 / 6]])
lesson.check("seven", steps(Q))

# %% teacher
# **Solution.** With no cards, a 7 changes nothing. With one, it leads back. The second row adds up to 1 - p, and the
# rest is finishing.

# %% text
# ## The full race
#
# The kit solves such a chain too. Its states are the tolls paid and the whole hand, and in each it picks the best
# trade or discard. You have met all three reasons why the lap is slow: leftovers, the wrong resources, and sevens.

# %%
cl.regatta_time(me, me.board.buoys[0], laps=1).plot_map()

# %% text
# ## Stretch

# %% exercise
lesson.check("stretch", 1 - np.linalg.matrix_power(Q, 12)[0].sum())

# %% teacher
# **Solution.** Each multiplication by Q moves the chances on by one roll. What leaks out has paid.
