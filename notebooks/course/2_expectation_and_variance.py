# %% text
# # 2. Do two corners with the same pips pay the same?
#
# Players pick corners by adding pips. That gets the average right. But a race is run once, and not on average.
#
# **By the end you can:**
#
# - compute an expectation, and add expectations;
# - compute a variance and a standard deviation;
# - say when variances add, and when they do not.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(2, seed=None)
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
# The *twin* corner touches two tiles with the same number. The *split* corner touches two different numbers with the
# same pips. Compare their means, and their spreads. What happens to each as the rolls grow fourfold?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# The *expectation*, or mean, of a payout is each value times its chance, added up. The mean of a sum is always the
# sum of the means, whether or not the parts have anything to do with each other.

# %%
chance = {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)}
p = chance[given.chip]

# %% exercise
lesson.check("mean", sum(chance[chip] for chip in given.chips))

# %% teacher
# **Solution.** Each tile adds its chance times one card, so the mean is the pips over 36. That is why counting pips
# works.

# %% exercise
lesson.check("turn", 4 * sum(chance[total] * cards for total, cards in given.pays.items()))

# %% teacher
# **Solution.** All four players' rolls pay, so a turn is worth four times a roll.

# %% text
# The *variance* is the mean squared distance from the mean. The quick way to it is the mean of the square, less the
# square of the mean. Its root, the *standard deviation*, is in cards again.
#
# Variances add only when the parts are *independent*: when knowing one tells nothing about the other. Different rolls
# are. Two tiles on one roll are not.

# %% exercise
lesson.check("twin", 2**2 * p - (2 * p) ** 2)

# %% teacher
# **Solution.** This is 4p(1 - p), twice what two independent tiles would give. The twin tiles pay together or not at
# all.

# %% exercise
lesson.check("spread", np.sqrt(40 * 2 * p * (1 - 2 * p)))

# %% teacher
# **Solution.** One roll pays 1 with chance 2p, so its variance is 2p(1 - 2p). Forty rolls have forty times the
# variance, and only its root times the spread.

# %% text
# ## Check with code


# %% exercise
def variance(values, chances):
    return values**2 @ chances - (values @ chances) ** 2


lesson.check("variance", variance)

# %% teacher
# **Solution.** `(values - mean) ** 2 @ chances` is as good. Have students try both corners with it.

# %% text
# ## The full race
#
# Both corners here yield ore, with the same pips. How long does each take to earn the 3 ore of a city? The twin's
# cards come in pairs, so it must earn four.

# %%
waits = {name: cl.time_to_afford(racer, {"ore": 3}) for name, racer in [("twin", given.twin), ("split", given.split)]}
cl.compare(waits).plot()

# %% text
# ## Stretch

# %% exercise
values = np.array([given.pays.get(total, 0) for total in chance])
lesson.check("stretch", variance(values, np.array(list(chance.values()))))

# %% teacher
# **Solution.** Different numbers exclude each other, so when one pays the others do not. That steadies the income:
# spreading over many numbers is insurance.
