# %% text
# # 3. How long is a car lost in the desert?
#
# In the Rally, a car enters the desert for free. To leave, it names a tile and rolls two dice, once a turn. It gets
# out if the total is at most that tile's chip.
#
# **By the end you can:**
#
# - recognise a geometric wait, and find its mean and its tail;
# - explain why a run of failures changes nothing;
# - tell the mean of a maximum from the maximum of the means.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
from scipy import stats

import catan_lab as cl

lesson = cl.Lesson(3, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(12)  # a usual guess

# %% text
# ## Experiment
#
# Which number of tries is the likeliest? Is it near the mean? Then look only at cars that have already failed a few
# times. Are they any nearer to getting out?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# Call the chance of one try *q*. Tries are independent, so the chance of a whole run of results is the product of
# their chances. To get out on exactly the third try, a car must fail, fail and succeed. A wait of this kind is called
# *geometric*.

# %% exercise
q = sum(6 - abs(total - 7) for total in range(2, given.chip + 1)) / 36
lesson.check("escape", q)

# %% teacher
# **Solution.** Add the pips of every total up to the chip, the chip included.

# %% exercise
lesson.check("lost", (1 - q) ** 3)

# %% teacher
# **Solution.** Still lost means three failures in a row. Each further try cuts the share still lost by the same
# factor.

# %% text
# There is a trick for the mean that needs no long sum. Make one try. If it fails, you stand exactly where you began,
# with the whole wait still ahead.

# %% exercise
lesson.check("mean", 1 / q)

# %% teacher
# **Solution.** From m = 1 + (1 - q) m follows m = 1/q. Lesson 5 turns this trick into a method.

# %% exercise
lesson.check("due", 1 / q)

# %% teacher
# **Solution.** The same as at the start. Many will feel that a success is due: collect the answers before anyone
# checks.

# %% text
# ## Check with code


# %% exercise
def out_by(tries, q):
    return 1 - (1 - q) ** tries


lesson.check("out_by", out_by)

# %% teacher
# **Solution.** `stats.geom.cdf(tries, q)` gives the same. Raise `tries` until it passes 95%, to get the prediction's
# answer.

# %% text
# ## The full race
#
# This car stands in the desert with the cards for the way out in its stash, and the race ends on that tile. Compare
# the kit's forecast with your mean.

# %%
ready = me.replace(stash={given.resource: given.chip}, rules=cl.Rules(finish=[given.exit]))
cl.rally_time(ready, [me.board.desert, given.exit])

# %% text
# ## Stretch

# %% exercise
earlier = stats.geom.mean(1 - (1 - q) ** 2)
lesson.check("stretch", 2 / q - earlier)

# %% teacher
# **Solution.** The earlier car is out in a round unless both fail, which is geometric again. Earlier plus later is
# the sum of both waits. Simulating `rng.geometric(q, (100_000, 2)).max(axis=1)` works too.
