# %% text
# # 6. How many games show that one start is better?
#
# Where no formula is at hand, play many games and take the mean. But each run gives a different mean. How far can one
# be trusted? Our example is the time for a lap of the Regatta. A ship starts at a *buoy*, on any sea tile without a
# harbour, and some buoys may be better than others.
#
# **By the end you can:**
#
# - say how the error of a mean shrinks with the number of games;
# - compute and read a 95% confidence interval;
# - test whether counts fit fair dice.
#
# You need the variance and the standard deviation of lesson 2.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import numpy as np
from scipy import stats

import catan_lab as cl

lesson = cl.Lesson(6, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict

# %% exercise
lesson.predict(100)  # a usual guess

# %% solution
# **Solution.** With $n$ laps from each buoy, the margin of error of the difference is
# $1.96 \sqrt{2 \times <<spread>>^2 / n}$. Set that to <<small_gap>>, and
# $n = 2 \times (1.96 \times <<spread>> / <<small_gap>>)^2$, which is about <<truth>> laps.

# %% screen
# ## Experiment
#
# Forty researchers each sail some laps. Each reports a range that should hold the true mean, drawn as an upright line.
# Give them four times as many laps. What happens to the lengths? And to the number that miss?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Roll one die 4 times and take the mean. Then do it with 16 rolls. Mark everyone's means on two number lines. How much
# narrower is the second crowd?

# %% text
# ## The error of a mean
#
# The results of $n$ independent games are a *sample*. Let one game have the standard deviation $\sigma$, "sigma". By
# lesson 2, the sum of the sample has the variance $n \sigma^2$, and so the standard deviation $\sqrt{n} \sigma$. The
# mean is the sum divided by $n$, which divides its spread by $n$ too. That spread is the *standard error*:
#
# $$
# \text{standard error} = \frac{\sigma}{\sqrt{n}}
# $$
#
# **Example.** With $\sigma = 6$ turns, the mean of 9 laps has the standard error $6/3 = 2$. For 36 laps it is
# $6/6 = 1$. Halving the error takes four times the work. That it shrinks towards 0 is the *law of large numbers*.

# %% picture means
# Three bell curves around 20 turns. The more laps, the narrower the bell.

# %% exercise
lesson.check("error", given.spread / np.sqrt(100))

# %% solution
# **Solution.** The standard error is $<<spread>> / \sqrt{100} = <<spread>> / 10 = <<answer.error>>$ turns. A hundred
# times the work buys one more digit.

# %% text
# ## A confidence interval
#
# The mean of a large sample follows a bell curve, even if single games do not. Under that curve, 95% of all means lie
# within 1.96 standard errors of the truth. So reach that far to each side of your own mean. In 95% of studies, this
# *confidence interval* will hold the truth. Its reach is the *margin of error*:
#
# $$
# \text{margin} = 1.96 \times \frac{\sigma}{\sqrt{n}}
# $$
#
# The true $\sigma$ is seldom known, so the sample's own standard deviation stands in for it.
#
# **Example.** Sixty-four laps have the mean 20 and the standard deviation 6. The margin is $1.96 \times 6/8 = 1.47$, so
# the interval runs from 18.53 to 21.47 turns. It says where the true mean lies, and not where single laps do.

# %%
laps = np.array([18, 25, 14, 21, 22])
print(len(laps))  # n, the size of the sample
print(laps.mean())
print(laps.std(ddof=1))  # its standard deviation

# %% screen
# A sample lies a little nearer to its own mean than to the true one. To make up for that, `ddof=1` divides the sum of
# the squared distances by $n - 1$, and not by $n$. The next function gets its sample as such an array.


# %% exercise
def half_width(sample):
    standard_error = sample.std(ddof=1) / np.sqrt(len(sample))
    return 1.96 * standard_error


lesson.check("half_width", half_width)

# %% solution
# **Solution.** Divide the sample's standard deviation by the root of its size, for the standard error. Then multiply by
# 1.96. With very few laps the sample's spread is itself unsure, which is why the smallest studies in the experiment
# miss a little too often.

# %% text
# ## Comparing two means
#
# To compare two buoys, sail $n$ laps from each, and subtract the means. Each mean has the variance $\sigma^2/n$. Luck
# in either one moves the difference, so their variances add, although you subtract:
#
# $$
# \text{margin of the difference} = 1.96 \times \sqrt{\frac{2 \sigma^2}{n}}
# $$
#
# **Example.** With $\sigma = 6$, how many laps bring that margin down to 2 turns? Square both sides:
# $2^2 = 1.96^2 \times 2 \times 6^2 / n$. So $n = 1.96^2 \times 72 / 4 \approx 69.1$. Laps are whole, so it takes 70
# from each.

# %% exercise
lesson.check("games", 1.96**2 * 2 * given.spread**2 / given.gap**2)

# %% solution
# **Solution.** Square both sides: $<<gap>>^2 = 1.96^2 \times 2 \times <<spread>>^2 / n$. So
# $n = 1.96^2 \times <<2 * spread ** 2>> / <<gap ** 2>>$, which is <<answer.games>>, and so
# <<answer.games | round(0, "ceil")>> whole laps from each. A true gap of just that size then shows in only half of all
# studies, so a careful study takes more.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## Were the dice fair?
#
# Dice always look a little unfair. To judge an evening, first put its oddness into one number. For each result, compare
# how often it was *seen* with how often it is *expected*: the number of rolls times its chance. The *misfit*, known as
# chi-squared, is
#
# $$
# \text{misfit} = \sum \frac{(\text{seen} - \text{expected})^2}{\text{expected}}
# $$
#
# **Example.** One die is rolled 60 times, so each face is expected 10 times. The faces come 4, 15, 8, 14, 7 and 12
# times. The squared gaps are 36, 25, 4, 16, 9 and 4. Divide each by 10 and add, and the misfit is 9.4.
#
# With two dice, each total has its own expected count, by its ways.

# %%
seen = np.array([4, 15, 8, 14, 7, 12])
expected = 60 * np.array([1, 1, 1, 1, 1, 1]) / 6
print(((seen - expected) ** 2 / expected).sum())
print(given.counts)  # your own counts, for the totals 2 to 12

# %% exercise
expected = 180 * np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]) / 36
misfit = ((given.counts - expected) ** 2 / expected).sum()
lesson.check("misfit", misfit)

# %% solution
# **Solution.** Each total is expected 180 × ways / 36 times. The last column adds up to <<answer.misfit>>.
#
# | Total | Seen | Expected | Squared gap over expected |
# |---|---|---|---|<% for at in range(11) %>
# | <<at + 2>> | <<counts[at]>> | <<expected[at]>> | <<terms[at].round(3)>> |<% endfor %>

# %% text
# Is the example's misfit of 9.4 large? Ask how often fair dice do at least as badly. That share is the *p-value*.
#
# Imagine a bar chart of the misfits of very many fair evenings. Its outline is a known curve. The p-value is the share
# of the whole area under that curve that lies to the right of 9.4.

# %% picture misfit_tail
# A curve of misfits that peaks at 3. The tail from 9.4 onwards is shaded.

# %% text
# Which curve depends on the *degrees of freedom*: the number of counts, less one. The last count is not free, since
# they must add up to the number of rolls.
#
# **Example.** Six faces have 5 degrees of freedom, and there a misfit of 9.4 has the p-value 0.094. A fair die looks
# this odd on one evening in eleven, so that is weak evidence. By custom, a p-value under 0.05 raises an alarm. It is
# not the chance that the dice are fair.

# %%
print(stats.chi2.sf(9.4, 5))  # SciPy's area to the right of 9.4, with 5 degrees of freedom

# %% paper
# With no computer, say between which two columns of this table your p-value lies.
#
# | p-value | 0.99 | 0.9 | 0.75 | 0.5 | 0.25 | 0.1 | 0.05 | 0.01 |
# |---|---|---|---|---|---|---|---|---|
# | misfit, 5 degrees of freedom | 0.55 | 1.61 | 2.67 | 4.35 | 6.63 | 9.24 | 11.07 | 15.09 |
# | misfit, 10 degrees of freedom | 2.56 | 4.87 | 6.74 | 9.34 | 12.55 | 15.99 | 18.31 | 23.21 |

# %% exercise
lesson.check("unfair", stats.chi2.sf(misfit, 10))

# %% solution
# **Solution.** Eleven totals have 10 degrees of freedom. The area to the right of <<answer.misfit>> is
# <<answer.unfair>>. These counts did come from fair dice. If each student has their own, a few may still get less than
# 0.05.

# %% text
# ## Looking too often
#
# Even when nothing is wrong, one test in twenty raises a *false alarm*. Many tests give luck many chances.
#
# **Example.** You test three fair dice. Each test stays quiet with the chance 0.95, so all three do with
# $0.95^3 \approx 0.857$. At least one alarm has the chance 0.143.

# %% exercise
lesson.check("stretch", 1 - 0.95**9)

# %% solution
# **Solution.** All nine stay quiet with the chance $0.95^9 = <<1 - answer.stretch>>$. So at least one alarm has the
# chance <<answer.stretch>>. Decide what to compare before you look, or test a find again on fresh games.

# %% own

# %% text
# ## Back to your prediction
#
# It is the question `games` with a smaller margin. Half the margin takes four times the laps.

# %%
lesson.reveal()

# %% screen
# ## The full race
#
# Here four alike computer players sail 36 whole Regattas. Is it better to play first, in seat 1? The chart has each
# seat's share of the wins, with its confidence interval. For a share, that is a little lopsided, since it cannot go
# below 0. Equal seats would win 25% each. Does any interval miss 25%? How many games would make the intervals half as
# long?

# %%
study = cl.simulate("regatta", games=36, bots=["sprinter"] * 4, board=me.board, seed=1)
study.win_rates("seat").plot()

# %% text
# ## Summary
#
# - The mean of $n$ games has the standard error $\sigma / \sqrt{n}$.
# - The mean, give or take 1.96 standard errors, holds the truth in 95% of studies.
# - A p-value says how often luck alone looks at least this odd. Among many tests, some will.
#
# **Outside Catan.** An opinion poll of a thousand people has a margin of about three percentage points, by this same
# formula. Medical trials work out their size beforehand, as you did for the buoys.
