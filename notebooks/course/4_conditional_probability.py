# %% text
# # 4. What does a 7 cost, and what does a clue tell you?
#
# No tile has a 7. When a 7 is rolled, anyone with more than seven cards in hand must *discard* half of them, rounded
# down. Then the roller steals a card. In the Rally you may put cards in a second pile, the *stash*. Those do not count
# as part of your hand and are never discarded, though a thief can take one.
#
# **By the end you can:**
#
# - split a mean or a chance into cases;
# - find a chance given that something has happened;
# - turn a condition round with Bayes' rule.
#
# You need "at least once" from lesson 1, means from lesson 2, and trees from lesson 3.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import catan_lab as cl

lesson = cl.Lesson(4, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Dice are *fair* if all faces are equally likely, and *loaded* if someone has made them otherwise. Give your guess as a
# percentage, such as 25.

# %% exercise
lesson.predict(80)  # a usual guess

# %% solution
# **Solution.** <% set loaded = 1 / pairs / 9 %><% set fair = (pairs - 1) / pairs / 36 %>The path "loaded, and two
# sevens" has the chance $1/<<pairs>> \times (1/3)^2 = <<loaded>>$. The path "fair, and two sevens" has
# $<<pairs - 1>>/<<pairs>> \times (1/6)^2 = <<fair>>$. The loaded pair's share is <<loaded>> / (<<loaded>> + <<fair>>) =
# <<truth / 100>>, or <<truth>>%. It is easy to forget how rare that pair is.

# %% screen
# ## Experiment
#
# The dice come later. First, what does a 7 cost in discards? We leave the thief out for now. With three players, three
# rolls pass before you can spend cards again. Each bar is the share of those rounds in which you discarded so many
# cards. Start with 9 cards, and stash one, and then two. Does each stashed card help as much as the one before?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# You hold 8 cards, in a game of three players. Leave the thief out for now. Roll two dice three times, and note how
# many cards you discard. Do that five times, and pool your results with your neighbours'. What is the mean loss?

# %% text
# ## Splitting into cases
#
# A mean is often easy once you know which case you are in. Then find it for each case, weigh it by the chance of that
# case, and add up. For two cases, $B$ and its opposite:
#
# $$
# E[X] = P(B) \times (\text{mean if } B) + P(\text{not } B) \times (\text{mean if not } B)
# $$
#
# **Example.** You hold 8 cards, and get no more. There are three players, so three rolls pass before you can spend any.
#
# 1. No 7 comes in three rolls with the chance $(5/6)^3 \approx 0.579$. At least one comes with the chance
#    $1 - 0.579 = 0.421$.
# 2. If one comes, you discard 4 cards. A second 7 takes nothing, since you no longer hold more than seven.
# 3. So you discard $0.421 \times 4 + 0.579 \times 0 \approx 1.68$ cards on average.

# %% exercise
risk = 1 - (5 / 6) ** 4
lesson.check("risk", risk)

# %% solution
# **Solution.** No 7 in four rolls has the chance $(5/6)^4 = <<1 - answer.risk>>$. At least one has the chance 1 −
# <<1 - answer.risk>> = <<answer.risk>>.

# %% exercise
lesson.check("cost", risk * (given.cards // 2))

# %% solution
# **Solution.** With a 7 you discard half of <<cards>>, rounded down, which is <<cards // 2>>. That leaves
# <<cards - cards // 2>>, so a second 7 takes nothing. With no 7 you lose nothing. The mean is <<answer.risk>> ×
# <<cards // 2>> + <<1 - answer.risk>> × 0 = <<answer.cost>>.

# %% screen
# In Python, `//` divides and rounds down, so `7 // 2` is 3. A function can choose between cases with `if`, as long as
# each case ends in a `return`.


# %% exercise
def insured(cards, stashed):
    hand = cards - stashed
    if hand > 7:
        return risk * (hand // 2)
    return 0


lesson.check("insured", insured)

# %% solution
# **Solution.** The hand is the cards less those stashed. If that is 7 or fewer, the loss is 0. Otherwise it is
# <<answer.risk>> times half the hand, rounded down. So of 9 cards, stashing one saves nothing, and stashing two saves
# all.

# %% text
# ## Given that
#
# To learn that $B$ happened is to strike out every outcome in which it did not. The chance of $A$ *given* $B$, written
# $P(A \mid B)$, is the share of the remaining outcomes in which $A$ holds. It is called a *conditional probability*.
#
# $$
# P(A \mid B) = \frac{P(A \text{ and } B)}{P(B)}
# $$

# %% picture doubles_given_ten
# The table of 36 outcomes, with all totals under 10 struck out. Two of the six that remain are doubles.

# %% text
# **Example.** A *double* is a roll with both faces alike, and has the chance $6/36$. Now you hear that the total is 10
# or more. Six cells remain, and two of them are doubles. So the chance has risen to $2/6$. The formula agrees:
# $(2/36) / (6/36) = 2/6$.

# %% exercise
pips = sum(6 - abs(chip - 7) for chip in given.chips)
lesson.check("paid", pips / 30)

# %% solution
# **Solution.** Strike out the six sevens, and 30 equally likely outcomes remain. None of the paying ones was struck
# out, and there are <<ways[chips[0]]>> + <<ways[chips[1]]>> + <<ways[chips[2]]>> = <<30 * answer.paid>> of them. So the
# chance is <<30 * answer.paid>>/30 = <<answer.paid>>.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## Forwards through a tree
#
# In a tree, each later branch carries a chance *given* the branches before it. Multiply along a path, for the chance
# that all of it happens. Then add the paths that end in your event. This is splitting into cases again.
#
# **Example.** Your hand has 10 cards, of which 2 are ore. Your stash has 5, of which 4 are ore. A thief picks the hand
# with the chance 3/4, or else the stash, and takes a card from it at random.

# %% picture thief
# A tree that forks into hand and stash, and then into ore and other cards.

# %% text
# Two paths end in ore:
#
# $$
# P(\text{ore}) = \frac{3}{4} \times \frac{2}{10} + \frac{1}{4} \times \frac{4}{5} = 0.15 + 0.20 = 0.35
# $$
#
# Counting 6 ore among 15 cards would give 0.4, which is wrong. The pile is chosen first, so the 15 cards are not
# equally likely.

# %% exercise
from_hand, from_stash = 1 / 2 * 2 / given.cards, 1 / 2 * 2 / given.stash
lesson.check("blind", from_hand + from_stash)

# %% solution
# **Solution.** The path through the hand has the chance 1/2 × 2/<<cards>> = <<1 / cards>>. The one through the stash
# has 1/2 × 2/<<stash>> = <<1 / stash>>. Together they make <<answer.blind>>.

# %% text
# ## Backwards: Bayes' rule
#
# Often you see the end of a path, and wonder about its beginning. Strike out the ends that you did not see. Then ask
# what share of the rest goes through the branch in question. That is *Bayes' rule*:
#
# $$
# P(\text{stash} \mid \text{ore}) = \frac{P(\text{stash}) \times P(\text{ore} \mid \text{stash})}{P(\text{ore})}
# $$
#
# **Example.** The thief above got ore. The two shaded ends have 0.15 and 0.20, and the second goes through the stash.
# So the ore came from the stash with the chance $0.20 / 0.35 \approx 0.571$.
#
# Keep three numbers apart. Before the clue, the stash had the chance 0.25. After it, the stash has 0.571. And the
# chance of ore given the stash, 0.8, answers another question.

# %% exercise
lesson.check("which", from_stash / (from_hand + from_stash))

# %% solution
# **Solution.** The paths that end in ore have <<1 / cards>> through the hand and <<1 / stash>> through the stash,
# <<answer.blind>> in all. The stash's share is <<1 / stash>> / <<answer.blind>> = <<answer.which>>. The clue favours
# the smaller pile, where ore is the larger part.

# %% text
# ## A clue about several rolls
#
# **Example.** At least one of three rolls was a 7. What is the chance that two or more were?
#
# 1. At least one 7 has the chance 0.421, as above.
# 2. *Exactly* one 7 can be the first, the second or the third roll. Each of those three paths has the chance
#    $1/6 \times (5/6)^2$, so together they have $3 \times 1/6 \times (5/6)^2 \approx 0.347$.
# 3. Two or more is what remains: $0.421 - 0.347 = 0.074$.
# 4. Whenever there are two or more, there is at least one. So 0.074 is also the chance of both events, and the answer
#    is $0.074 / 0.421 \approx 0.176$.

# %% exercise
exactly_one = 4 * (1 / 6) * (5 / 6) ** 3
lesson.check("stretch", (risk - exactly_one) / risk)

# %% solution
# **Solution.** <% set several = answer.stretch * answer.risk %>Exactly one 7 has four paths, with
# $4 \times 1/6 \times (5/6)^3 = <<answer.risk - several>>$ in all. Two or more has <<answer.risk>> −
# <<answer.risk - several>> = <<several>>. Given at least one, that is <<several>> / <<answer.risk>> =
# <<answer.stretch>>.

# %% own

# %% text
# ## Back to your prediction
#
# Draw its tree: first "loaded" or "fair", and then "two sevens" or not. Two sevens have the chance 1/9 with the loaded
# pair, and 1/36 with a fair one. So among the paths to two sevens, the loaded pair weighs 4, and each fair pair
# weighs 1. What share of the whole weight is the loaded pair's?

# %%
lesson.reveal()

# %% screen
# ## The full race
#
# What is the stash worth over a whole Rally? The kit works out the turns that your car needs on one route, with the
# best play, under both rules. Compare the two means.

# %%
route = cl.cheapest_route(me, "C2", avoid_desert=True)
no_stash = me.replace(rules=cl.Rules(stash=False))
with_stash = cl.rally_time(me, route)
without = cl.rally_time(no_stash, route, tolerance=0.1)  # may be 0.1 turn off
cl.compare({"with a stash": with_stash, "without": without}).plot()

# %% text
# ## Summary
#
# - Split a mean or a chance into cases, weigh each by its chance, and add.
# - "Given $B$" strikes out the outcomes outside $B$, so divide by $P(B)$.
# - Bayes' rule asks what share of the paths to your clue goes through one cause. $P(A \mid B)$ is not $P(B \mid A)$.
#
# **Outside Catan.** A good test for a rare illness can still give more false alarms than true ones, because so many
# more people are healthy. Doctors, spam filters and courts all need Bayes' rule to weigh a clue against how rare its
# cause is.
