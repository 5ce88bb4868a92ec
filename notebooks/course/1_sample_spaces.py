# %% text
# # 1. Why do some numbers pay more often than others?
#
# Catan is played on an island of six-sided *tiles*. Each tile yields one *resource*, such as wood or ore, and carries a
# *chip* with a number. Your *settlements* stand on corners where tiles meet. Whenever any player rolls two dice, each
# tile with that total pays one card to every settlement on its corners.
#
# **By the end you can:**
#
# - list the equally likely outcomes of an experiment, and find a chance by counting them;
# - combine chances for "or", "and" and "not";
# - check a chance by simulation.
#
# On the map, the red houses are your settlements. Tiles have names such as A1, and a corner is named after the three
# tiles around it. You can ignore the red roads and the sea for now.

# %% screen
# How to use these notebooks:
#
# - Run each cell with Shift+Enter. That also restores a text or a picture that a double click has turned into its
#   source.
# - Put your answers in place of the three dots. `0.25`, `1/4` and `"25%"` with its quotation marks all work, and so
#   does code that works the answer out. If you round, keep three digits, as in 0.0456.
# - For a hint on a question such as `ways`, run `lesson.hint("ways")` in a new cell, and again for more.
# - Save the notebook before you hand it in.
#
# The first cell loads NumPy, a library for tables of numbers, and Catan Lab. `me` is your position, and `given` holds
# the numbers that the questions use.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(1, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. A prediction is never marked right or wrong, and it stands once you go on to the
# experiment.

# %% exercise
lesson.predict(given.rolls / 11)  # a usual guess

# %% solution
# **Solution.** The total <<chip>> has the chance <<ways[chip]>>/36, so it comes <<rolls>> × <<ways[chip]>>/36 =
# <<truth>> times on average. Those who take the eleven totals to be equally likely guess <<rolls>>/11 = <<rolls / 11>>.

# %% screen
# ## Experiment
#
# Each bar is the share of the throws that gave that total. Press *run again* several times, and then take more throws.
# What shape appears? Would one die numbered 2 to 12 do the same?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Roll two dice 36 times, and tally the totals. Then pool your tally with your neighbours'. What shape appears?

# %% text
# ## Counting outcomes
#
# An *outcome* is one way in which an experiment can turn out. The *sample space* is the list of all outcomes. An
# *event* is a group of them, such as "the total is 7".
#
# The *chance*, or *probability*, of an event is the share of many repeats in which it happens. It lies between 0 and 1,
# and we write $P(A)$ for the chance of the event $A$. If all outcomes are equally likely, you can find it by counting:
#
# $$
# P(A) = \frac{\text{outcomes in } A}{\text{all outcomes}}
# $$
#
# The experiment suggests that the eleven totals are not equally likely, so we need other outcomes to count. Imagine one
# red die and one blue. Each of the six red faces can meet each of the six blue ones, and no pair is favoured. That
# makes $6 \times 6 = 36$ equally likely outcomes. Red 1 with blue 2 is one of them, and red 2 with blue 1 is another.

# %% picture sevens
# A table of the 36 pairs of faces, with their totals. The six sevens lie on a diagonal.

# %% text
# **Example.** What is the chance of a 7? The shaded cells are 1 + 6, 2 + 5, 3 + 4, 4 + 3, 5 + 2 and 6 + 1. So there are
# 6 *ways*, and $P(7) = 6/36 \approx 0.167$. In 72 rolls, a 7 comes $72 \times 6/36 = 12$ times on average.

# %% exercise
ways = len([red for red in range(1, 7) if 1 <= given.chip - red <= 6])
lesson.check("ways", ways)

# %% solution
# **Solution.** Go through the red faces, and ask which blue face completes the total. That gives
# <% for red in range(1, 7) if 0 < chip - red < 7 %><<red>> + <<chip - red>>, <% endfor %>and no others: <<answer.ways>>
# ways, on one diagonal of the table.

# %% exercise
lesson.check("chance", ways / 36)

# %% solution
# **Solution.** Of the 36 equally likely outcomes, <<answer.ways>> give this total. So the chance is
# <<answer.ways>>/36 = <<answer.chance>>. Send those who answer 1/11 back to the experiment, to compare the two kinds of
# dice.

# %% text
# The dots under each number on the map are its *pips*. They count its ways.
#
# ## This or that
#
# Two events *exclude each other* if they cannot both happen. Then they share no cell of the table, so their counts add,
# and so do their chances:
#
# $$
# P(A \text{ or } B) = P(A) + P(B)
# $$
#
# **Example.** One roll cannot be both a 7 and a 12. A 7 has 6 ways and a 12 has 1, so the chance of either is
# $6/36 + 1/36 = 7/36$.

# %% exercise
lesson.check("corner", sum(6 - abs(chip - 7) for chip in given.chips) / 36)

# %% solution
# **Solution.** A roll has one total, so the three events exclude each other. Their ways add up to <<ways[chips[0]]>> +
# <<ways[chips[1]]>> + <<ways[chips[2]]>> = <<36 * answer.corner>>, and the chance is <<36 * answer.corner>>/36 =
# <<answer.corner>>.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## Let the computer count

# %% screen
# Two loops, one inside the other, visit all 36 outcomes. This function counts those in which both dice show the same
# face. `range(1, 7)` runs from 1 to 6, since it stops before its end.


# %%
def count_doubles():
    found = 0
    for red in range(1, 7):
        for blue in range(1, 7):
            if red == blue:
                found += 1
    return found


count_doubles()

# %% screen
# Where a question asks for a function, put your code in place of `return ...`. The check tries it on several cases.


# %% exercise
def count(total):
    found = 0
    for red in range(1, 7):
        for blue in range(1, 7):
            if red + blue == total:
                found += 1
    return found


lesson.check("count", count)

# %% solution
# **Solution.** Visit all 36 pairs, and count those whose sum is the total. The counts rise from 1 for a 2 to 6 for a 7,
# and then fall again. So `6 - abs(total - 7)` gives them too.

# %% text
# To *simulate* an experiment is to have a computer repeat it many times. The share of the repeats in which an event
# happens comes close to its chance. That checks your counting, and still works when there is too much to count.

# %% screen
# NumPy keeps many numbers in one *array*, and works on them all at once. Here is how it finds the share of sevens and
# twelves, which we counted as $7/36 \approx 0.194$.

# %%
rng = np.random.default_rng()
dice = rng.integers(1, 7, size=(100_000, 2))
totals = dice.sum(axis=1)
hits = np.isin(totals, [7, 12])
print(hits.mean())

# %% screen
# Line by line:
#
# 1. `rng` is a source of random numbers.
# 2. `rng.integers` fills a table with faces from 1 to 6. It has a row for each of 100,000 rolls, and a column for each
#    die.
# 3. `.sum(axis=1)` adds along each row, which gives the totals.
# 4. `np.isin` gives True for each total that is in the list, and False for the others.
# 5. `.mean()` takes the average. True counts as 1 and False as 0, so that is the share of hits.

# %% paper
# With no computer, count the exact share that a simulation would come close to.

# %% exercise
totals = np.random.default_rng(1).integers(1, 7, size=(100_000, 2)).sum(axis=1)
lesson.check("simulate", np.isin(totals, given.paying).mean())

# %% solution
# **Solution.** Put the paying totals in the list. By counting, their ways add up to
# <% for total in paying %><<ways[total]>><<" + " if not loop.last>><% endfor %> = <<36 * answer.simulate>>, so the
# exact share is <<36 * answer.simulate>>/36 = <<answer.simulate>>. Each simulation misses that a little. Lesson 6 says
# by how much.

# %% text
# ## At least once
#
# Two more rules take us from one roll to several. First, an event either happens or does not. The chance of its
# *opposite* is what is left of 1:
#
# $$
# P(\text{not } A) = 1 - P(A)
# $$
#
# Second, two events are *independent* if knowing about one tells you nothing about the other. Separate rolls are. The
# chances of independent events multiply:
#
# $$
# P(A \text{ and } B) = P(A) \times P(B)
# $$
#
# **Example.** What is the chance of at least one 7 in two rolls? Adding $1/6 + 1/6$ is wrong: both rolls can be 7, and
# that case would count twice. Go by the opposite, which is no 7 at all.
#
# 1. One roll is not a 7 with the chance $1 - 1/6 = 5/6$.
# 2. Neither roll is a 7 with the chance $5/6 \times 5/6 = (5/6)^2 = 25/36$.
# 3. So at least one is a 7 with the chance $1 - 25/36 = 11/36 \approx 0.306$.

# %% screen
# In Python, $(5/6)^2$ is written `(5 / 6) ** 2`. The sign `^` does not mean a power there.

# %% exercise
lesson.check("stretch", 1 - (1 - ways / 36) ** 4)

# %% solution
# **Solution.** One roll misses with the chance 1 − <<answer.chance>> = <<1 - answer.chance>>. All four miss with the
# chance $<<1 - answer.chance>>^4 = <<1 - answer.stretch>>$. So at least one hits with the chance 1 −
# <<1 - answer.stretch>> = <<answer.stretch>>.

# %% own

# %% text
# ## Back to your prediction
#
# You can now work it out: multiply the number of rolls by the chance of your total.

# %%
lesson.reveal()

# %% screen
# ## The full race
#
# The later lessons are about two races that are paid for with these cards. With four players, four rolls pass from one
# of your own turns to the next. The next cell has Catan Lab, "the kit", work out how many turns you wait for one card
# of <<resource>>. You may also swap four alike cards for it. You need not understand the code.
#
# The left chart has the chance that the wait ends on each turn. The right one adds those up, and so gives the chance
# that it has ended by then. The kit counted the ways that the dice can fall, as you did for one roll.

# %%
cl.time_to_afford(me.replace(seat=4), {given.resource: 1})

# %% text
# ## Summary
#
# - Find outcomes that are equally likely, and count. For two dice those are the 36 pairs, and not the 11 totals.
# - For "or", add the chances, if the events exclude each other.
# - For "and", multiply them, if the events are independent.
# - For "at least once", take the chance of "never" from 1.
#
# **Outside Catan.** A child gets one of two copies of a gene from each parent, so geneticists count on a 2 by 2 table
# just like ours. An engineer who asks whether at least one of four pumps will fail starts from the chance that none
# does.
