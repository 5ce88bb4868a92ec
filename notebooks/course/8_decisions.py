# %% text
# # 8. Build or sail, and should the player who is behind gamble?
#
# For 5 cards you can turn a settlement into a *city*, which gets twice as many cards from then on. That costs time now,
# and saves time later. And a risky short cut, like the desert's, may win a race or lose it by a mile. Chances alone do
# not say what to do: that depends on what you want.
#
# **By the end you can:**
#
# - compare two plans by their mean time, and find where they break even;
# - leave sunk costs out of a choice;
# - tell the best mean from the best chance of winning.
#
# You need the geometric wait and the first-step method of lesson 3.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import catan_lab as cl

lesson = cl.Lesson(8, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict

# %% exercise
lesson.predict(1)  # a usual guess

# %% solution
# **Solution.** It saves <<truth>> turns, by two Markov chains that are too large to solve by hand. The lesson's even
# flow of cards gives 44 / <<income>> − (5 / <<income>> + 44 / <<income + more>>) =
# <<39 / income - 44 / (income + more)>> turns. It leaves out that both the city and the tolls need particular
# resources.

# %% screen
# ## Experiment
#
# In this simple race, any card pays for anything. Each curve shows the share of races that are over by that turn, so
# the higher curve is the better one. Move the ship towards the finish, by leaving fewer cards to pay. Where does
# building stop being worth it?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# Race a neighbour to 20 cards. On each turn, each of you rolls one die and gets a card, or two on a 5 or a 6. One of
# you first pays 5 cards for a city, and from then on gets one more card each turn. Who wins? Would it be the same in a
# race to 6?

# %% text
# ## Comparing plans
#
# To make a *decision*, list your choices, work out what each leads to, and compare them by one measure. We begin with
# the time, and let cards flow in evenly.
#
# Say that you earn $a$ cards a turn, and have $R$ cards left to pay. A building costs $c$ cards, and adds $b$ cards a
# turn. If you build first, the race has two parts. You save up for the building at the old income, and then pay the
# tolls at the new one:
#
# $$
# \text{sail on} = \frac{R}{a}
# $$
#
# $$
# \text{build first} = \frac{c}{a} + \frac{R}{a + b}
# $$
#
# **Example.** You earn 2 cards a turn, and have 30 to pay. A building costs 6, and adds 1. Sailing on takes $30/2 = 15$
# turns. Building takes $6/2 = 3$ turns, and the tolls then take $30/3 = 10$. That makes 13, so build.

# %% exercise
income, more, left = given.income, given.more, given.left
lesson.check("build", 5 / income + left / (income + more))

# %% solution
# **Solution.** Saving up for the city takes 5 / <<income>> = <<5 / income>> turns. You then earn <<income>> +
# <<more>> = <<income + more>> a turn, so the tolls take <<left>> / <<income + more>> = <<left / (income + more)>>
# turns. That makes <<answer.build>>, against <<left / income>> for sailing on.

# %% text
# Near the finish, a building has no time to earn its price back. The plans *break even* at the $R$ where their times
# are equal.

# %% picture break_even
# Two straight lines of turns against cards left, which cross at 18 cards.

# %% text
# **Example.** Set $R/2 = 3 + R/3$. Gather the terms with $R$: $R \times (1/2 - 1/3) = 3$. The bracket is $1/6$, so
# $R = 18$. With more than 18 cards left to pay, build. With fewer, sail on.

# %% exercise
lesson.check("last", (5 / income) / (1 / income - 1 / (income + more)))

# %% solution
# **Solution.** <% set saved = 1 / income - 1 / (income + more) %>Set
# $R / <<income>> = <<5 / income>> + R / <<income + more>>$. Gather the terms with $R$:
# $R \times (<<1 / income>> - <<1 / (income + more)>>) = <<5 / income>>$. So
# $R = <<5 / income>> / <<saved>> = <<answer.last>>$ cards.

# %% text
# ## Sunk costs
#
# A *sunk cost* is one that you have paid and cannot get back. It is the same whatever you choose now, so it cannot
# favour any choice. Compare only what is still to come:
#
# $$
# \text{gain} = \text{what will come in} - \text{what will go out}
# $$
#
# **Example.** You have spent 8 cards on roads towards a corner. A settlement there would cost 4 more, and bring 2 cards
# before the race ends. Stopping now feels like wasting the 8, but they are gone either way. Building gains $2 - 4 = -2$
# cards, so stop.

# %% exercise
lesson.check("sunk", 5 * 1 - 4)

# %% solution
# **Solution.** From now on 5 × 1 = 5 cards come in, and 4 go out. So you gain 1 card, and should build. The 6 cards for
# the roads are sunk. They make the whole project a loss, but a greater loss if you stop.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## The best mean is not always the best chance
#
# A race pays nothing for a good mean. If you must finish within $n$ turns, all that counts is the chance of doing so. A
# short cut that succeeds with the chance $q$ on each turn is a geometric wait, so by lesson 3:
#
# $$
# P(\text{finished within } n \text{ turns}) = 1 - (1 - q)^n
# $$
#
# **Example.** A sure way takes exactly 5 turns. A short cut has $q = 1/10$, so it takes 10 turns on average, which is
# twice as long. But suppose that you must finish within 2 turns. The sure way never does. The short cut does with the
# chance $1 - 0.9^2 = 0.19$.
#
# If you had 6 turns, the sure way would be certain, and the short cut would have only $1 - 0.9^6 \approx 0.469$. So a
# player who is behind should look for variance, and one who leads should avoid it.

# %% exercise
q = given.escape
lesson.check("gamble", 1 - (1 - q) ** 3)

# %% solution
# **Solution.** The sure way is one turn too slow, so its chance is 0. The short cut fails three times with the chance
# $<<1 - escape>>^3 = <<1 - answer.gamble>>$, and so succeeds with <<answer.gamble>>. It is the better choice, although
# its mean of <<1 / escape>> turns is the worse.

# %% text
# ## Against a rival
#
# A real deadline is set by a rival, and is random too. Say that you both take short cuts. You take turns, and you go
# first. Call your chance of winning $w$. The first-step method works for chances as it did for means: follow one round,
# until somebody has won or all starts afresh.

# %% picture duel
# A tree of one round. You finish, or you fail and the rival finishes, or both fail.

# %% text
# **Example.** You finish with the chance 1/4 on each turn, and the rival with 1/2. You win at once with 1/4. Both of
# you fail with $3/4 \times 1/2 = 3/8$, and then your chance is $w$ again:
#
# $$
# w = \frac{1}{4} + \frac{3}{8} \times w
# $$
#
# Take $3w/8$ from both sides, which leaves $5w/8 = 1/4$. So $w = 2/5$. No 1 is added here, since we are not counting
# turns.


# %% exercise
def first(q, r):
    both_fail = (1 - q) * (1 - r)
    return q / (1 - both_fail)


lesson.check("first", first)

# %% solution
# **Solution.** You win at once with the chance $q$, and both fail with $(1 - q)(1 - r)$. So $w = q + (1 - q)(1 - r) w$.
# Gather the terms with $w$, and divide:
#
# $$
# w = \frac{q}{1 - (1 - q)(1 - r)}
# $$

# %% text
# A sure way is no sure win, since the rival may finish before you do.
#
# **Example.** Against that same rival, you could take a sure way of 3 turns. You go first, so the rival has only 2
# tries before you finish. You win if both fail, which has the chance $(1/2)^2 = 1/4$. That is less than the short cut's
# $2/5$, so take the short cut.

# %% exercise
lesson.check("stretch", max(0.75**3, first(q, 0.25)))

# %% solution
# **Solution.** <% set both = (1 - escape) * 0.75 %>On the sure way of 4 turns, the rival must fail 3 times:
# $0.75^3 = 0.4219$. On the short cut, both fail in a round with the chance <<1 - escape>> × 0.75 = <<both>>. So it wins
# with <<escape>> / <<1 - both>> = <<escape / (1 - both)>>. The better of the two gives <<answer.stretch>>.

# %% own

# %% text
# ## Back to your prediction
#
# For a first estimate, work out both plans' times with $R = 44$, and subtract. A real city needs 3 ore and 2 grain, and
# the tolls need particular resources too, so the true saving can be far from it.

# %%
lesson.reveal()

# %% paper
# The exact answer takes a computer. It is in your teacher's key.

# %% screen
# ## The full race
#
# The kit chooses between building and sailing afresh for every hand of cards. Two laps have 18 tolls. Here is what the
# option of your city still saves, later in the race. Where does it fade?


# %%
def turns(paid, builds):
    return cl.regatta_time(me, me.board.buoys[0], tolls_paid=paid, builds=builds, tolerance=0.05).mean()


for paid in [6, 10, 14]:
    saving = turns(paid, []) - turns(paid, [given.build])  # with no builds allowed, and with the city
    print("Turns saved after", paid, "tolls:", lesson.after_prediction(round(max(0, saving), 1)))

# %% text
# ## Summary
#
# - Compare plans by one measure, and find where they break even.
# - Count only what is still to come. Sunk costs are the same for every choice.
# - Choose the measure that fits your goal. To win from behind, a worse mean can be the better choice.
#
# **Outside Catan.** Solar panels are a city: they pay if you stay in the house past the point where they break even. An
# ice hockey team that trails near the end swaps its goalkeeper for an attacker. That worsens its mean score, and
# improves its chance of a draw.

# %% screen
# That ends the course. To play a race yourself, with hints, run `cl.lab(view="table")`.
