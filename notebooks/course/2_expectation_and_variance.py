# %% text
# # 2. Do two corners with the same pips pay the same?
#
# Players choose a corner by adding up its pips: the ways in which its numbers can be rolled. That gets the average
# right. But a race is run once, and not on average. This lesson gives you one number for what a corner pays, and a
# second for how reliably it pays.
#
# **By the end you can:**
#
# - compute an expectation, and add expectations;
# - compute a variance and a standard deviation;
# - say when variances add, and when they do not.
#
# From lesson 1 you need the ways of each total: 1 for a 2 or a 12, 2 for a 3 or an 11, and so on up to 6 for a 7, all
# out of 36.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(2, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Imagine two more corners, which are not on your map. The *twin* corner touches two tiles with the same number, so it
# gets two cards or none. The *split* corner touches two tiles with different numbers that are equally likely, so it
# gets one card at a time.

# %% exercise
lesson.predict(10)  # a usual guess: the same as for the split corner

# %% solution
# **Solution.** The twin gets nothing on a roll with the chance 1 − <<ways[chip]>>/36 = <<1 - ways[chip] / 36>>. For
# eight rolls in a row that is $<<1 - ways[chip] / 36>>^8 = <<truth / 100>>$, or <<truth>>%. It has half as many paying
# rolls as the split corner, and so more dry spells.

# %% screen
# ## Experiment
#
# Each bar is the share of games in which a corner got that many cards. Compare the two corners. Under each chart stand
# its mean and the range of the middle 80% of the games. Are the means alike? Which range is wider? Then take four times
# as many rolls. Does the range get four times as wide?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Roll two dice eight times, and note the cards that each corner gets. Do that three times, and pool your results with
# your neighbours'. Which corner's results vary more?

# %% text
# ## Expectation
#
# A *random variable* is a number that chance decides, such as the cards that a roll pays you. We name it with a capital
# letter. Its *expectation*, or *mean*, $E[X]$ is its average over very many repeats. To find it, multiply each value
# $x$ by its chance, and add up. Here $P(X = x)$ is the chance that $X$ takes the value $x$, and $\sum$ means "add up
# over all the values".
#
# $$
# E[X] = \sum x \times P(X = x)
# $$
#
# **Example.** $X$ pays 0 cards with the chance 1/2, 1 card with the chance 1/4, and 3 cards with the chance 1/4. So
#
# $$
# E[X] = 0 \times \frac{1}{2} + 1 \times \frac{1}{4} + 3 \times \frac{1}{4} = 1
# $$
#
# $Y$ pays 0, 1 or 2 cards with the chances 1/8, 3/4 and 1/8, so $E[Y] = 0 + 3/4 + 2/8 = 1$ as well. If the bars below
# were weights, each chart would balance at its mean.

# %% picture two_payouts
# The chances of X, which pays 0, 1 or 3 cards, and of Y, which mostly pays 1.

# %% text
# The mean of a sum is the sum of the means. That always holds, even if the parts depend on each other:
#
# $$
# E[X + Y] = E[X] + E[Y]
# $$
#
# **Example.** A tile with a 12 pays one card with the chance 1/36, so its mean is 1/36 of a card. Together with a tile
# that has a 2, the mean is $1/36 + 1/36 = 2/36$ a roll. Over ten rolls it is ten times that.

# %% exercise
chance = {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)}
lesson.check("mean", sum(chance[chip] for chip in given.chips))

# %% solution
# **Solution.** Each tile pays 1 card with its own chance, so its mean is that chance. The means add:
# <<ways[chips[0]]>>/36 + <<ways[chips[1]]>>/36 + <<ways[chips[2]]>>/36 = <<answer.mean>>. That is the pips over 36,
# which is why players count pips.

# %% exercise
lesson.check("turn", 4 * sum(chance[total] * cards for total, cards in given.pays.items()))

# %% solution
# **Solution.** Multiply each total's cards by its ways: <% for total, cards in pays.items() %><<cards>> ×
# <<ways[total]>><<" + " if not loop.last>><% endfor %> = <<9 * answer.turn>>. So one roll pays <<9 * answer.turn>>/36 =
# <<answer.turn / 4>> cards on average. All four players' rolls pay you, so a turn pays 4 × <<answer.turn / 4>> =
# <<answer.turn>>.

# %% text
# ## Variance
#
# $X$ and $Y$ have the same mean, but $X$ strays further from it. The *variance* measures that. It is the mean of the
# squared distance from the mean. Squaring keeps distances below and above from cancelling.
#
# **Example.** The values of $X$ lie 1, 0 and 2 away from its mean. So its variance is
# $1^2 \times 1/2 + 0^2 \times 1/4 + 2^2 \times 1/4 = 1.5$.
#
# A quicker formula gives the same number: take the mean of the square, less the square of the mean.
#
# $$
# \text{Var}(X) = E[X^2] - (E[X])^2
# $$
#
# Here $E[X^2] = 0^2 \times 1/2 + 1^2 \times 1/4 + 3^2 \times 1/4 = 2.5$, and $2.5 - 1^2 = 1.5$ again. For $Y$, the mean
# of the square is $1^2 \times 3/4 + 2^2 \times 1/8 = 1.25$, so its variance is $1.25 - 1^2 = 0.25$.
#
# A variance is in squared cards. Its square root, the *standard deviation* or *spread*, is in cards again:
# $\sqrt{1.5} \approx 1.22$ for $X$, and 0.5 for $Y$. Think of it as a typical distance from the mean.

# %% exercise
p = chance[given.chip]
lesson.check("twin", 2**2 * p - (2 * p) ** 2)

# %% solution
# **Solution.** It pays 2 with the chance $p = <<ways[chip]>>/36$, and else 0. The mean is $2p = <<ways[chip] / 18>>$,
# and the mean of the square is $2^2 p = <<ways[chip] / 9>>$. So the variance is
# $<<ways[chip] / 9>> - <<ways[chip] / 18>>^2 = <<answer.twin>>$. That is twice what two independent tiles would give,
# since these two pay together or not at all.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## When variances add
#
# If $X$ and $Y$ are independent, as separate rolls are, their variances add:
#
# $$
# \text{Var}(X + Y) = \text{Var}(X) + \text{Var}(Y)
# $$
#
# Standard deviations do not add. So add the variances first, and take the root last.
#
# **Example.** Collect $X$ on each of 24 rolls. The mean is $24 \times 1 = 24$ cards. The variance is
# $24 \times 1.5 = 36$, so the standard deviation is $\sqrt{36} = 6$ cards. Four times as many rolls give four times the
# mean, but only twice the spread, since good and bad luck partly cancel.
#
# The split corner's two tiles hang on one roll, so they are not independent. Start from the chance that a roll pays it
# at all.

# %% screen
# In Python, `np.sqrt(36)` is the square root of 36.

# %% exercise
lesson.check("spread", np.sqrt(40 * (2 * p - (2 * p) ** 2)))

# %% solution
# **Solution.** <% set paid = ways[chip] / 18 %>One roll pays 1 with the chance <<2 * ways[chip]>>/36 = <<paid>>. As
# $1^2 = 1$, that is both its mean and the mean of its square. So its variance is
# $<<paid>> - <<paid>>^2 = <<answer.spread ** 2 / 40>>$. Forty rolls have the variance 40 ×
# <<answer.spread ** 2 / 40>> = <<answer.spread ** 2>>, whose root is <<answer.spread>>.

# %% screen
# `np.array` makes an array from a list. Arithmetic on arrays works entry by entry, and `.sum()` adds the entries up.
# Here is $X$ once more.

# %%
values = np.array([0, 1, 3])
chances = np.array([1 / 2, 1 / 4, 1 / 4])
print(values**2)  # each value, squared
print(values * chances)  # each value times its own chance
print((values * chances).sum())  # the mean

# %% screen
# The next function gets two such arrays.


# %% exercise
def variance(values, chances):
    mean = (values * chances).sum()
    mean_of_square = (values**2 * chances).sum()
    return mean_of_square - mean**2


lesson.check("variance", variance)

# %% solution
# **Solution.** Multiply each value by its chance and add, for the mean. Do the same with the squared values. Then take
# the square of the first result from the second.

# %% text
# Two tiles on the *same* roll are not independent. If their numbers are the same, they pay together. If they differ,
# one paying means that the other does not. So do not add their variances. Treat the whole payout as one random
# variable.
#
# **Example.** A corner gets 2 cards on a 12, 1 card on a 2, and else nothing. Its mean is
# $2 \times 1/36 + 1 \times 1/36 = 3/36$. The mean of its square is $4 \times 1/36 + 1 \times 1/36 = 5/36$. The totals
# that pay nothing add nothing to either sum. So the variance is $5/36 - (3/36)^2 \approx 0.132$.

# %% exercise
cards = np.array([given.pays.get(total, 0) for total in chance])
lesson.check("stretch", variance(cards, np.array(list(chance.values()))))

# %% solution
# **Solution.** <% set mean = answer.turn / 4 %><% set square = answer.stretch + mean ** 2 %>One roll's mean is
# <<mean>>, as in the question `turn`. For the mean of the square, multiply each total's squared cards by its ways:
# <% for total, cards in pays.items() %><<cards ** 2>> × <<ways[total]>><<" + " if not loop.last>><% endfor %> =
# <<36 * square>>, and <<36 * square>>/36 = <<square>>. So the variance is
# $<<square>> - <<mean>>^2 = <<answer.stretch>>$.

# %% own

# %% text
# ## Back to your prediction
#
# The twin gets nothing only if its number fails eight times in a row, so multiply as in lesson 1. A larger variance
# means more windfalls, and also more dry spells.

# %%
lesson.reveal()

# %% screen
# ## The full race
#
# Suppose that both corners yield ore, and you need 3 ore to build. The chart shows how many turns each takes. The twin
# is slower on average, with the same pips: its cards come in pairs, so it must earn four.

# %%
twin = cl.time_to_afford(given.twin.replace(seat=4), {"ore": 3})
split = cl.time_to_afford(given.split.replace(seat=4), {"ore": 3})
cl.compare({"twin": twin, "split": split}).plot()

# %% text
# ## Summary
#
# - The mean is each value times its chance, added up. Means always add.
# - The variance is the mean of the square, less the square of the mean. Its root is the standard deviation.
# - Variances add when the parts are independent. Then the spread of a sum of $n$ alike parts grows like $\sqrt{n}$.
#
# **Outside Catan.** An insurer with a thousand houses in one flood plain has a twin corner: the claims come together or
# not at all. A thousand houses all over the country have a far smaller variance, even if the mean claim is the same.
# Investors spread their money for the same reason.
