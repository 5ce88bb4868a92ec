# %% text
# # 5. How long until the next toll?
#
# In the *Regatta*, a ship sails round the island and pays a *toll* at each harbour: 2 cards of that harbour's resource,
# or 3 alike where it has none. On the map, those harbours are marked 2:1 and 3:1. You may save cards for later tolls,
# and swap four alike cards for any one other. It is tempting to divide the whole bill by your mean income. This lesson
# shows why that is too hopeful, and how to get the true time.
#
# **By the end you can:**
#
# - draw a wait as states and arrows;
# - solve for its mean, by hand and with a matrix.
#
# You need the first-step method of lesson 3.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(5, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict

# %% exercise
lesson.predict(given.bill / given.income)  # a usual guess

# %% solution
# **Solution.** It takes <<truth>> turns, or <<truth * income / bill>> times what dividing gives. That comes from the
# kit's chain, which is too large to solve by hand. Cards are left over, come in the wrong resources, and are lost to
# sevens.

# %% screen
# ## Experiment
#
# Each bar is the share of ships that needed about so many rolls to pay one toll. In the title, compare their mean with
# the toll divided by the income. Do they agree? Now let a 7 take all your cards.

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Roll one die. A 1 or a 2 gives you a card, and a 6 takes all your cards. Count the rolls until you hold two, and pool
# five results with your neighbours'. How long would it take if a 6 did nothing?

# %% text
# ## States and arrows
#
# Suppose that a toll is 3 cards, and each roll pays one with the chance 1/4. All that matters for your future is how
# many cards you hold now, and not how you came by them. That number is your *state*. A process that moves between
# states by chance, with no other memory, is a *Markov chain*.
#
# Draw a box for each state, and an arrow for each thing that one roll can do. The chances that leave a box add up to 1.

# %% picture toll_states
# Four states in a row. Each leads to the next with the chance 1/4, and to itself with 3/4.

# %% text
# Let $m_2$ be the mean number of rolls still to come when you hold 2 cards, and likewise $m_1$ and $m_0$. The
# first-step method gives an equation for each state. One roll passes, and then you wait from wherever its arrow leads:
#
# $$
# m_{\text{here}} = 1 + \sum (\text{chance of an arrow}) \times m_{\text{where it leads}}
# $$
#
# **Example.** Once you have paid, the wait is 0. So work backwards from there:
#
# 1. $m_2 = 1 + 0.75 m_2 + 0.25 \times 0$. So $0.25 m_2 = 1$, and $m_2 = 4$.
# 2. $m_1 = 1 + 0.75 m_1 + 0.25 \times 4$. So $0.25 m_1 = 2$, and $m_1 = 8$.
# 3. $m_0 = 1 + 0.75 m_0 + 0.25 \times 8$. So $0.25 m_0 = 3$, and $m_0 = 12$ rolls.

# %% exercise
p, r = given.p, given.r  # the chances of the two totals in the questions
lesson.check("two", 2 / p)

# %% solution
# **Solution.** A card comes with the chance $p = <<ways[numbers[0]]>>/36 = <<p>>$. From $m_1 = 1 + (1 - p) m_1$ follows
# $m_1 = 1/p = <<1 / p>>$. From $m_0 = 1 + (1 - p) m_0 + p m_1$ follows $p m_0 = 2$, so $m_0 = <<answer.two>>$. Dividing
# the toll by the income is right here, since no card is wasted.

# %% text
# A *city* is a settlement that gets two cards at a time. Its arrows skip a state, so draw the diagram afresh. Compare
# the result with the toll divided by the income.

# %% exercise
lesson.check("lumps", 2 / p)

# %% solution
# **Solution.** You hold 0 cards, then 2, and then 4, which pays the toll. That is the same diagram as before, with two
# steps of <<1 / p>> rolls each: <<answer.lumps>> in all. Dividing gives only 3 / <<2 * p>> = <<1.5 / p>>, since it
# forgets the card left over.

# %% text
# ## Two kinds of card
#
# **Example.** You need one wood and one ore. A roll pays wood with the chance 1/2, ore with 1/4, and nothing with 1/4.
# Now the state says what you have. A second wood is of no use, so it leaves you where you are.

# %% picture two_kinds
# From nothing, arrows lead to wood and to ore, and from each of those to both.

# %% text
# 1. With wood, you wait for ore: a geometric wait of $1 / (1/4) = 4$ rolls.
# 2. With ore, you wait for wood: $1 / (1/2) = 2$ rolls.
# 3. With nothing, $m = 1 + 0.25 m + 0.5 \times 4 + 0.25 \times 2$. So $0.75 m = 3.5$, and $m \approx 4.67$ rolls.

# %% exercise
lesson.check("both", (1 + p / r + r / p) / (p + r))

# %% solution
# **Solution.** <% set rest = 1 + p / r + r / p %>The two cards have the chances <<p>> and <<r>>, and neither comes with
# <<1 - p - r>>. With the first in hand, <<1 / r>> rolls remain, and with the second <<1 / p>>. So
# $m = 1 + <<1 - p - r>> m + <<p>> \times <<1 / r>> + <<r>> \times <<1 / p>>$. That gives $<<p + r>> m = <<rest>>$, and
# $m = <<answer.both>>$.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## Arrows that lead back
#
# **Example.** A toll is 2 cards. A roll pays one with the chance 0.25, and takes all that you hold with the chance 0.1.
# With no cards, that takes nothing, so it counts as staying.

# %% picture setback
# Two unfinished states. From 1 card, an arrow with the chance 0.1 leads back to 0 cards.

# %% text
# $$
# m_0 = 1 + 0.75 m_0 + 0.25 m_1
# $$
#
# $$
# m_1 = 1 + 0.1 m_0 + 0.65 m_1
# $$
#
# Each mean now depends on the other. The first equation gives $0.25 m_0 = 1 + 0.25 m_1$, so $m_0 = 4 + m_1$. Put that
# into the second: $m_1 = 1.4 + 0.75 m_1$. So $m_1 = 5.6$, and $m_0 = 9.6$ rolls.
#
# ## The same with a matrix
#
# With many states, let a computer solve the equations. A *matrix* is a table of numbers. The matrix $Q$ holds the
# arrows among the unfinished states. What a row lacks of 1 is the chance of finishing.
#
# | Q | to 0 cards | to 1 card |
# |---|---|---|
# | **from 0 cards** | 0.75 | 0.25 |
# | **from 1 card** | 0.1 | 0.65 |
#
# Let $m$ be the list of means, $m_0$ and $m_1$. The product $Qm$ is a new list, with a number for each row: multiply
# the row's entries by the means, and add. The first row gives $0.75 m_0 + 0.25 m_1$. So the two equations above are
# just $m = 1 + Qm$, where 1 stands for a list of ones.
#
# A computer wants all the unknowns on the left: $m - Qm = 1$. The *identity matrix* $I$ helps to write that as one
# product. It has ones from its top left to its bottom right, and zeros elsewhere, so $Im$ is just $m$. Matrices are
# subtracted entry by entry:
#
# $$
# I = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix} \qquad
# I - Q = \begin{pmatrix} 0.25 & -0.25 \\ -0.1 & 0.35 \end{pmatrix}
# $$
#
# So the equations to solve are $(I - Q) m = 1$.

# %%
example = np.array([[0.75, 0.25], [0.1, 0.65]])  # a matrix is typed row by row
identity = np.eye(2)  # I, with 2 rows; len(example) would count them for you
ones = np.ones(2)  # the list [1, 1]
means = np.linalg.solve(identity - example, ones)  # finds the m with (I - Q) m = 1
print(means, means[0])  # both means, and the first alone


# %% exercise
def steps(Q):
    size = len(Q)
    means = np.linalg.solve(np.eye(size) - Q, np.ones(size))
    return means[0]


lesson.check("steps", steps)

# %% solution
# **Solution.** Make $I$ and the list of ones as large as $Q$. Solve $(I - Q) m = 1$, and take the first entry of $m$.

# %% exercise
Q = np.array([[1 - p, p], [1 / 6, 1 - p - 1 / 6]])
lesson.check("seven", steps(Q))

# %% solution
# **Solution.** With no cards a 7 changes nothing, so $m_0 = 1 + <<1 - p>> m_0 + <<p>> m_1$. With one card, a 7 leads
# back with the chance 1/6, so $m_1 = 1 + 0.1667 m_0 + <<5 / 6 - p>> m_1$. Those factors are the rows of $Q$.
#
# The first equation gives $m_0 = <<1 / p>> + m_1$. Put that into the second: $<<p>> m_1 = <<1 + 1 / (6 * p)>>$. So
# $m_1 = <<answer.seven - 1 / p>>$, and $m_0 = <<answer.seven>>$.

# %% text
# ## Where will you be?
#
# $Q$ also moves chances forwards. After one roll of the example, you hold 0 cards with the chance 0.75, and 1 with
# 0.25. For the second roll, add the paths into each state:
#
# - 0 cards: $0.75 \times 0.75 + 0.25 \times 0.1 = 0.5875$;
# - 1 card: $0.75 \times 0.25 + 0.25 \times 0.65 = 0.35$.
#
# The rest, $1 - 0.5875 - 0.35 = 0.0625$, has paid within two rolls. The numbers 0.5875 and 0.35 are the first row of
# the *matrix power* $Q^2$. The first row of $Q^n$ holds the chances of the states after $n$ rolls.

# %%
# Not example**2, which would only square each entry.
unfinished = np.linalg.matrix_power(example, 2)[0]  # the first row of Q to the power 2
print(unfinished, 1 - unfinished.sum())

# %% paper
# By hand, repeat that step on another sheet, in a table with a line for each roll.

# %% exercise
lesson.check("stretch", 1 - np.linalg.matrix_power(Q, 12)[0].sum())

# %% solution
# **Solution.** Take the $Q$ of the question `seven`. The first row of $Q^{12}$ is <<unfinished[0]>> for no cards and
# <<unfinished[1]>> for one. The rest has paid: 1 − <<unfinished[0]>> − <<unfinished[1]>> = <<answer.stretch>>.

# %% own

# %% text
# ## The full race
#
# The kit builds such chains by itself, with a turn of four rolls as one step. This one is for a player who needs 3 ore,
# and gets one whenever the dice total 10. It starts four rolls before their turn. An arrow can skip a state, since a
# turn may bring two cards. The percentages are rounded.

# %% picture kits_chain
# The kit's chain for affording 3 ore: four states in a column, with arcs between them.

# %% screen
# `cl.time_to_afford(player, {"ore": 3}).chain()` drew it. For a whole lap, a state is the tolls paid and every card in
# your hand. The map shows your ship's mean wait from each harbour to the next. A wait is short where you have saved up
# for it already.

# %%
lap = cl.regatta_time(me, me.board.buoys[0], laps=1)
lesson.after_prediction(lap.plot_map())

# %% screen
# That chain has thousands of states, but you can still watch its powers. Press *play*: after each turn, a disc adds up
# the chances of all states with your ship on that tile. The bars are the chances of finishing in each turn. Why does
# the chance spread out as it goes round? `lap.places` has the numbers.

# %%
lesson.after_prediction(lap.animate())

# %% text
# ## Back to your prediction
#
# You have met three reasons why dividing fails: cards left over, cards of the wrong kind, and cards lost to a 7.

# %%
lesson.reveal()

# %% paper
# The exact answer takes a computer. It is in your teacher's key.

# %% text
# ## Summary
#
# - A state holds all that matters for the future.
# - Each state gives one equation for the mean wait. Together they read $m = 1 + Qm$.
# - Powers of $Q$ give the chances after many steps.
#
# **Outside Catan.** Markov chains describe queues at a counter, patients who move between stages of an illness, and a
# reader who clicks from one web page to the next.
