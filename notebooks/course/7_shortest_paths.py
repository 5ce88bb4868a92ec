# %% text
# # 7. Why is the cheapest route not the quickest?
#
# A Rally car drives from tile to neighbouring tile, and finishes on E1, E2 or E3. Each step costs the number of the
# tile that it enters, in that tile's resource: wood 8 costs 8 wood. The desert is free to enter, but may hold the car,
# as in lesson 3. A computer finds the cheapest route at once. But a race is won in turns, and not in cards.
#
# **By the end you can:**
#
# - turn a map into a graph, and find a shortest path;
# - add a random wait to a route's time;
# - say why times cannot be added up step by step, and why it pays to decide late.

# %% screen
# Run each cell with Shift+Enter, and put your answers in place of the three dots. Give at least three digits, or
# better, the code that works the answer out. For a hint on a question such as `stretch`, run `lesson.hint("stretch")`
# in a new cell, and again for more.

# %% paper
# Use a calculator. Where a question asks for a function, give its formula or its steps. Hints are at the end.

# %% map
import random

import networkx as nx

import catan_lab as cl

lesson = cl.Lesson(7, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# You may swap four alike cards for any one other, and a turn can have several steps.

# %% exercise
lesson.predict(6)  # a usual guess

# %% solution
# **Solution.** It takes <<truth>> turns, by a Markov chain that is too large to solve by hand. It is tempting to divide
# the cards by the income. But the cards must be of the right resources, and a way through the desert adds a wait.

# %% screen
# ## Experiment
#
# One way is cheap but ends with a wait in the desert. The other costs more, and has no wait. Each curve shows the share
# of cars that needed so many turns. Try each chip at the desert's exit. When is the cheap way the quicker on average?

# %%
lesson.experiment()

# %% paper
# ## Experiment
#
# With a pencil, look for the cheapest route from <<start>> to the bottom row of land. Compare it with a neighbour's
# method. How could you be sure that there is no cheaper one?

# %% text
# ## A map as a graph
#
# A *graph* is a set of places, with *edges* that lead from one to another. Each edge has a *weight*: here, the cards
# that the step costs. A *path* is a chain of edges, and its cost is the sum of their weights:
#
# $$
# \text{cost of a path} = w_1 + w_2 + \dots + w_n
# $$

# %% picture small_graph
# A graph from S to F by way of A and B, with a weight on each arrow.

# %% text
# **Example.** The path from S by A to F costs $2 + 7 = 9$.
#
# On the island, your red *roads* change the weights. If you have a road on any side of a tile, the step onto that tile
# costs half, rounded up. So a price of 12 would become 6, and one of 13 would become 7.

# %% exercise
lesson.check("step", (given.chip + 1) // 2)

# %% solution
# **Solution.** Half of <<chip>> is <<chip / 2>>, which rounds up to <<answer.step>>.

# %% screen
# The library networkx, `nx` for short, works with graphs. Here is the one above.

# %%
small = nx.DiGraph()  # a graph whose edges have a direction
small.add_weighted_edges_from([("S", "A", 2), ("S", "B", 5), ("A", "B", 1), ("A", "F", 7), ("B", "F", 3)])
print(small["S"]["A"]["weight"])  # the weight of the edge from S to A

path = ["S", "A", "F"]
for i in range(len(path) - 1):  # a path of three places has two steps
    print("from", path[i], "to", path[i + 1])

# %% screen
# Your island is `given.graph`. Its places are the tiles' names, and its weights already allow for your roads.


# %% exercise
def price(tiles):
    total = 0
    for i in range(len(tiles) - 1):
        total += given.graph[tiles[i]][tiles[i + 1]]["weight"]
    return total


lesson.check("price", price)

# %% solution
# **Solution.** Start from 0, and add the weight of the edge from each tile to the next. The first tile costs nothing,
# since the car is there already.

# %% text
# ## The shortest path
#
# A large graph has too many paths to try them all. *Dijkstra's method* notes beside each place the lowest cost found so
# far. It starts with 0 at the start, and repeats two steps until the finish is settled:
#
# 1. Of the places not yet *settled*, settle the one with the lowest note. No other way to it can be cheaper, since any
#    other starts out dearer.
# 2. For each edge from there, add its weight to that note. Keep the sum if it beats the neighbour's note.
#
# **Example.** On the graph above:
#
# | Settle | Note at A | Note at B | Note at F |
# |---|---|---|---|
# | S, at 0 | 0 + 2 = 2 | 0 + 5 = 5 | |
# | A, at 2 | | 2 + 1 = 3 | 2 + 7 = 9 |
# | B, at 3 | | | 3 + 3 = 6 |
#
# F is settled next, at 6. To find the path, go backwards: F got its last note from B, B got its from A, and A from S.
# So the shortest path is S, A, B, F. It has the most steps, and the lowest cost.

# %%
print(nx.dijkstra_path(small, "S", "F"))
print(nx.dijkstra_path_length(small, "S", "F"))  # its cost

# %% exercise
costs = [nx.dijkstra_path_length(given.graph, given.start, end) for end in ["E1", "E2", "E3"]]
lesson.check("cheapest", min(costs))

# %% solution
# **Solution.** Run Dijkstra's method from <<start>> for each of the three ends, and take the least. A cheapest path is
# <<cheap.tiles | join(", ")>>, whose steps cost <<prices | join(" + ")>> = <<answer.cheapest>> cards.

# %% screen
# ---
#
# *A good place to break. When you come back, run the cells above again.*

# %% paper
# ---
#
# *A good place to break.*

# %% text
# ## From cards to turns
#
# For a first estimate, let cards flow in evenly. Then earning them takes their number divided by the income.
#
# The desert adds a geometric wait. With the chance $q$, lesson 3 gives $1/q$ tries on average. But the first try is
# made on the turn when the cards are there. Only the failures cost extra turns, and there is one fewer of those:
#
# $$
# \text{mean turns} = \frac{\text{cards}}{\text{income}} + \left( \frac{1}{q} - 1 \right)
# $$
#
# **Example.** You earn 2 cards a turn. A way of 6 cards through the desert, with $q = 1/4$, takes $6/2 + (4 - 1) = 6$
# turns. A way round of 10 cards takes $10/2 = 5$ turns. The dearer way is the quicker.

# %% exercise
lesson.check("through", 4 / given.pace + (12 - 1))

# %% solution
# **Solution.** The cards take 4 / <<pace>> = <<4 / pace>> turns. The exit takes 12 tries on average, of which 11 fail
# and cost a turn each. That makes <<answer.through>> turns.

# %% text
# Two choices *break even* where they are equally good. To find that point, set their times equal.
#
# **Example.** For which $q$ do the two ways above break even? From $3 + (1/q - 1) = 5$ follows $1/q = 3$, so $q = 1/3$.
# With an easier exit than that, take the desert.

# %% exercise
lesson.check("even", 1 / (1 + (7 - 4) / given.pace))

# %% solution
# **Solution.** The way round takes 7 / <<pace>> = <<7 / pace>> turns. So $<<4 / pace>> + (1/q - 1) = <<7 / pace>>$.
# That gives $1/q = <<1 / answer.even>>$, and $q = <<answer.even>>$.

# %% text
# ## Why times do not add
#
# Could Dijkstra's method find the quickest route, with turns as the weights? It needs each edge to have a cost of its
# own. But while you wait for wood, brick comes in as well. How long a step takes depends on the steps before it.
#
# For a whole bill, you wait for whichever resource is complete last. As with the two cars in lesson 3, that takes
# longer on average than either wait, but less than both in a row.
#
# **Example.** You need two cards that come on a 2, and one that comes on a 12. Each has the chance 1/36, so alone the
# two kinds take $2 \times 36 = 72$ and 36 rolls on average. The mean for the whole bill must lie between 72 and
# $72 + 36 = 108$. A simulation finds about 81.

# %%
waits = []
for _ in range(10_000):  # each time round is one race
    twos, twelves, rolls = 0, 0, 0
    while twos < 2 or twelves < 1:  # repeats for as long as a card is missing
        total = random.randint(1, 6) + random.randint(1, 6)  # randint includes both ends
        rolls += 1
        if total == 2:
            twos += 1
        if total == 12:
            twelves += 1
    waits.append(rolls)
print(sum(waits) / len(waits))

# %% screen
# Copy that cell's code for the next question, and change its numbers.

# %% paper
# With no computer, say between which two numbers the next answer must lie.

# %% exercise
random.seed(1)
waits = []
for _ in range(10_000):
    firsts, seconds, rolls = 0, 0, 0
    while firsts < 3 or seconds < 3:
        total = random.randint(1, 6) + random.randint(1, 6)
        rolls += 1
        if total == given.numbers[0]:
            firsts += 1
        if total == given.numbers[1]:
            seconds += 1
    waits.append(rolls)
lesson.check("stretch", sum(waits) / len(waits))

# %% solution
# **Solution.** <% set one = 108 / ways[numbers[0]] %><% set other = 108 / ways[numbers[1]] %>Alone, the two kinds take
# 3 × 36/<<ways[numbers[0]]>> = <<one>> and 3 × 36/<<ways[numbers[1]]>> = <<other>> rolls. So the answer lies between
# <<[one, other] | max>> and their sum, <<one + other>>. In each simulated race, roll until both counts have reached 3,
# and only then take the mean. The exact value, from a Markov chain, is <<answer.stretch>>.

# %% own

# %% screen
# ## The full race
#
# So the kit cannot use Dijkstra's method for turns. It solves a Markov chain for each route that could be the best.
# Here are two routes from your start. The left chart has the chance of finishing on each of your turns, and the right
# one the chance of having finished by then. The quickest route costs more cards than the cheapest.

# %%
cheap, quick = cl.cheapest_route(me, given.start), cl.fastest_route(me, given.start)
times = {"cheapest": cl.rally_time(me, cheap), "quickest": cl.rally_time(me, quick)}
lesson.after_prediction(cl.compare(times).plot())

# %% screen
# Once you have answered the question `cheapest`, run `cheap` in a new cell, and `quick` in another. Each draws its
# route, with the cards that it needs.

# %% text
# ## Back to your prediction
#
# Look at your cheapest path on the map. Does it cross the desert? Does it ask for a resource that you seldom get, or
# get only by swapping? Either one costs turns that the count of cards does not show.

# %%
lesson.reveal()

# %% paper
# The exact answer takes a computer. It is in your teacher's key.

# %% text
# ## The fork
#
# Must you pick a route before the first roll? You could wait at a fork, and see which cards come.
#
# **Example.** The left way needs a card that comes on a 2, and the right way one that comes on a 12. Either takes 36
# rolls on average. But one or the other comes with the chance 2/36, so taking whichever opens first takes only 18.
#
# Picking early gives the minimum of the means. Picking late gives the mean of the minimum. That is never more, since in
# every race the shorter wait is at most the one that you would have picked:
#
# $$
# \text{mean of } \min(L, R) \le \min(\text{mean of } L, \text{mean of } R)
# $$

# %% screen
# Given a tile in place of a route, `rally_time` picks late. Here is a fork on the beginners' board. Wider arrows are
# taken more often. Hover over a ring to see what decides.

# %%
driver = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
early, late = cl.rally_time(driver, cl.fastest_route(driver, "C2")), cl.rally_time(driver, "C2")
print(f"The quickest fixed route takes {early.mean():.1f} turns on average. Picking late takes {late.mean():.1f}.")
late.plot_map()

# %% screen
# Now your own car, which takes some seconds. Often one route is far ahead, and then picking late saves nothing.

# %%
mine = cl.rally_time(me, given.start, tolerance=0.1)
saved = max(0, times["quickest"].mean() - mine.mean())
lesson.after_prediction(mine.plot_map().update_layout(title=f"Picking late saves you {saved:.1f} turns"))

# %% text
# ## Summary
#
# - When costs add along a path, Dijkstra's method finds the cheapest.
# - A geometric wait adds $1/q - 1$ turns on average. Set two times equal to see where the better choice changes.
# - Waits that run side by side do not add. You wait for the last of them.
# - At a fork you need only the first of them, so decide late.
#
# **Outside Catan.** A route planner runs a form of Dijkstra's method on the graph of streets. The shortest way may lead
# over a ferry, which is its desert: few miles, and a random wait.
