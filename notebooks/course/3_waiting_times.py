# %% text
# # 3. How long is a car lost in the desert?
#
# The *Rally* is a race in which a car drives across the island, from tile to tile. One tile is the *desert*, which has
# no chip. A car can enter it for free, but may get lost there. To leave, its driver names a neighbouring tile and rolls
# two dice, once a turn. The car gets out if the total is **at most** that tile's chip. Otherwise it stays, and tries
# again on the next turn.
#
# **By the end you can:**
#
# - recognise a geometric wait, and find its chances and its mean;
# - explain why a run of failures changes nothing;
# - find how long it takes until two waits are both over.
#
# You need the three rules of lesson 1, for "or", "and" and "not", and the means of lesson 2.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import catan_lab as cl

lesson = cl.Lesson(3, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Some cars get out at once, and some are unlucky. Guess how unlucky.

# %% exercise
lesson.predict(12)  # a usual guess

# %% solution
# **Solution.** <% set fail = 1 - answer.escape %>A try fails with the chance <<fail>>, and at most 5% of the cars may
# still be lost. Raise the number of tries until that holds: $<<fail>>^{<<truth - 1>>} = <<fail ** (truth - 1)>>$ is too
# much, but $<<fail>>^{<<truth>>} = <<fail ** truth>>$ will do. So it takes <<truth>> tries, where the mean is
# <<answer.mean>>.

# %% screen
# ## Experiment
#
# Here 20,000 cars try to leave the desert. Each bar is the share that needed so many tries, and the dots are the exact
# chances. Which number of tries is the likeliest? Is it near the mean in the title? Then look only at the cars that
# have already failed 2 or 5 times. Are they any nearer to getting out?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Roll one die until it shows a 1, and note how many rolls that took. Do it five times, and pool your results with your
# neighbours'. Which number of rolls is the commonest? What is the longest wait in the room?

# %% text
# ## One try
#
# Call the chance that one try succeeds $q$. Several totals will do, and they exclude each other, so their ways add.
#
# **Example.** For a total of at most 7, the totals 2, 3, 4, 5, 6 and 7 all succeed. They have
# $1 + 2 + 3 + 4 + 5 + 6 = 21$ ways, so $q = 21/36$.

# %% exercise
q = sum(6 - abs(total - 7) for total in range(2, given.chip + 1)) / 36
lesson.check("escape", q)

# %% solution
# **Solution.** Every total from 2 up to <<chip>> succeeds, the <<chip>> included. Their ways add up to
# <% for total in range(2, chip + 1) %><<ways[total]>><<" + " if not loop.last>><% endfor %> = <<36 * answer.escape>>.
# So $q = <<36 * answer.escape>>/36 = <<answer.escape>>$.

# %% text
# ## Try after try
#
# The number of tries up to the first success is called a *geometric* wait, if the tries are independent and each has
# the same chance $q$.
#
# A *tree* shows all that can happen. Each fork is one try, and each branch carries its chance. To find the chance of an
# end, multiply along the path that leads there. This tree has $q = 1/5$.

# %% picture tries
# A tree of three tries. Each leads out with the chance 1/5, or on to the next try.

# %% text
# To get out on exactly the third try, a car must fail, fail and succeed: $4/5 \times 4/5 \times 1/5 = 16/125$. To be
# still lost after $n$ tries, it must fail $n$ times. In general:
#
# $$
# P(\text{out on try } n) = (1 - q)^{n - 1} \times q
# $$
#
# $$
# P(\text{still lost after } n \text{ tries}) = (1 - q)^n
# $$
#
# **Example.** With $q = 1/5$, a car is still lost after two tries with the chance $(4/5)^2 = 16/25$. Being out *within*
# two tries is the opposite, so its chance is $1 - 16/25 = 9/25$. The tree agrees: its first two shaded ends add up to
# $1/5 + 4/25 = 9/25$.

# %% exercise
lesson.check("lost", (1 - q) ** 3)

# %% solution
# **Solution.** One try fails with the chance 1 − <<answer.escape>> = <<1 - answer.escape>>. All three must fail, and
# they are independent: $<<1 - answer.escape>>^3 = <<answer.lost>>$.


# %% exercise
def out_by(tries, q):
    still_lost = (1 - q) ** tries
    return 1 - still_lost


lesson.check("out_by", out_by)

# %% solution
# **Solution.** The car is still lost after $n$ tries with the chance $(1 - q)^n$. Being out is the opposite, so its
# chance is $1 - (1 - q)^n$.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## The mean wait
#
# Fewer cars get out on each later try, because fewer are left to make it. So the likeliest wait is one try. The rare
# long waits, the *tail* of the chart, pull the mean to the right.

# %% picture geometric
# Bars that fall from 20% at one try, by a fifth with each further try.

# %% text
# Lesson 2's formula for the mean would need an endless sum. The *first-step method* avoids it. Call the unknown mean
# $m$, and look at what the first try does:
#
# 1. That try is always made, and counts 1.
# 2. With the chance $q$ it succeeds, and nothing more is to come.
# 3. With the chance $1 - q$ it fails. The car then stands where it began, with $m$ more tries ahead on average.
#
# Weigh the two cases by their chances, and you have an equation for $m$:
#
# $$
# m = 1 + q \times 0 + (1 - q) \times m
# $$
#
# **Example.** With $q = 1/5$ it reads $m = 1 + 0.8 m$. Take $0.8 m$ from both sides, which leaves $0.2 m = 1$. So
# $m = 5$ tries. The same steps work for any $q$, and give $m = 1/q$: what happens one time in five takes five tries on
# average.

# %% exercise
lesson.check("mean", 1 / q)

# %% solution
# **Solution.** The equation is $m = 1 + <<1 - answer.escape>> m$. So $<<answer.escape>> m = 1$, and
# $m = 1/<<answer.escape>> = <<answer.mean>>$ tries.

# %% text
# ## Is a success ever due?
#
# After a run of failures, it feels as if a success must come soon. That feeling is the *gambler's fallacy*. Test it on
# the tree.
#
# Of 100 cars, on average 80 fail the first try, and 16 of those get out on the second. That is one in five, just as on
# the first try. The part of the tree behind each "still lost" has the same forks as the whole tree. We say that the
# wait has *no memory*.

# %% exercise
lesson.check("due", 1 / q)

# %% solution
# **Solution.** The dice know nothing of the five failures. The car faces the same wait as at the start, so it needs
# $1/q = <<answer.due>>$ more tries. Collect the answers before anyone checks, to see who feels that a success is due.

# %% text
# ## Waiting for two
#
# Two cars are lost, and each tries once a *round*. Until both are out, you wait for whichever is later. That is longer
# on average than one car's wait, because either car can be the unlucky one. Two facts give its mean.
#
# First, the wait for the *earlier* car is geometric: a round ends it unless both cars fail. Second, the earlier time
# and the later time are just the two cars' times, in some order: waits of 7 and 2 make the earlier 2 and the later 7.
# Either way they add up to 9. Means add, so:
#
# $$
# E[\text{earlier}] + E[\text{later}] = \frac{1}{q} + \frac{1}{q}
# $$
#
# **Example.** Take $q = 1/2$, so that each car needs 2 rounds on average.
#
# 1. Both fail in a round with the chance $1/2 \times 1/2 = 1/4$. So at least one gets out with the chance $3/4$.
# 2. The earlier car therefore needs $1 / (3/4) = 4/3$ rounds.
# 3. The later one needs $2 + 2 - 4/3 = 8/3$ rounds, or about 2.67.

# %% exercise
earlier = 1 / (1 - (1 - q) ** 2)
lesson.check("stretch", 2 / q - earlier)

# %% solution
# **Solution.** <% set both = (1 - answer.escape) ** 2 %>Both fail in a round with the chance
# $<<1 - answer.escape>>^2 = <<both>>$, so at least one gets out with the chance <<1 - both>>. The earlier car needs
# 1/<<1 - both>> = <<1 / (1 - both)>> rounds. The later one needs <<answer.mean>> + <<answer.mean>> −
# <<1 / (1 - both)>> = <<answer.stretch>>.

# %% own

# %% text
# ## Back to your prediction
#
# You can now work it out. Put ever more tries into your function `out_by`, until it gives 0.95 or more. How does that
# compare with the mean?

# %%
lesson.reveal()

# %% screen
# ## The full race
#
# In a real Rally the way out also costs cards: <<chip>> <<resource>> for the tile <<exit>>, or half of that if one of
# your red roads runs along it. A car may try only when it has those cards, and pays only when it gets out. Here is the
# kit's forecast for a car in the desert with no cards, in a race that ends on that tile. How much longer is it than
# your mean? Can you still see the long tail?

# %%
short_race = me.replace(rules=cl.Rules(finish=[given.exit]))
cl.rally_time(short_race, [me.board.desert, given.exit])

# %% text
# ## Summary
#
# - Independent tries with the chance $q$ make a geometric wait. It outlasts $n$ tries with the chance $(1 - q)^n$.
# - Its mean is $1/q$. The first-step method finds that from one equation.
# - It has no memory, so a success is never due.
# - The later of two waits takes longer on average than either one.
#
# **Outside Catan.** A "hundred-year flood" has the chance 1/100 in each year. It is no likelier after a long dry spell,
# and no less likely in the year after the last one. A project that waits for two suppliers is late more often than
# either of them.
