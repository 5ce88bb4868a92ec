# %% text
# # 7. Why is the cheapest route not the quickest?
#
# A Rally car pays each tile's number in that tile's resource, or half, rounded up, beside a road of its own. A
# computer finds the cheapest route at once. But a race is won in turns, and not in cards.
#
# **By the end you can:**
#
# - turn a map into a weighted graph, and find a shortest path;
# - add a random wait to a path's cost;
# - say why times cannot be added up step by step.
#
# Run each cell with Shift+Enter, and put your answers in place of the dots. A number, `5/36` and `"14%"` all work. If
# you are stuck, `lesson.hint("name")` gives one more hint each time.

# %%
import networkx as nx
import numpy as np

import catan_lab as cl

lesson = cl.Lesson(7, seed=None)
me, given = lesson.racer, lesson.given
me

# %% text
# ## Predict
#
# Guess before you calculate. The answer shows only once your guess is recorded.

# %% exercise
lesson.predict(cl.cheapest_route(me, given.start).cards / 2)  # a usual guess

# %% text
# ## Experiment
#
# One way is cheap but ends in the desert, and the other costs more. From which chip on is the cheap way quicker on
# average? Which has the longer tail?

# %%
lesson.experiment()

# %%
lesson.reveal()

# %% text
# ## Derive
#
# A *graph* has places, and edges between them. Give each edge a *weight*, and a path's cost is the sum of its
# weights. Dijkstra's method finds the cheapest path by always going on from the cheapest place reached so far. It
# needs just that: costs that add.

# %%
graph = given.graph
graph["S2"]["A2"]

# %% exercise
lesson.check("step", (given.chip + 1) // 2)

# %% teacher
# **Solution.** Half, rounded up.


# %% exercise
def price(tiles):
    return nx.path_weight(graph, tiles, "weight")


lesson.check("price", price)

# %% teacher
# **Solution.** Or add `graph[a][b]["weight"]` over the steps. The graph has the racer's roads in it already.

# %% exercise
lesson.check("cheapest", min(nx.dijkstra_path_length(graph, given.start, end) for end in ["E1", "E2", "E3"]))

# %% teacher
# **Solution.** Ask who gets a path through the desert, and why the method likes it: that edge weighs nothing.

# %% text
# Now count turns. The desert's edge is free in cards, but holds the car for a geometric wait.

# %% exercise
lesson.check("through", 4 / given.pace + 12 - 1)

# %% teacher
# **Solution.** Twelve tries on average, and the first is made on the turn when the cards are there.

# %% exercise
lesson.check("even", 1 / (1 + (7 - 4) / given.pace))

# %% teacher
# **Solution.** Below this chance, the dearer way is the quicker. The richer the racer, the sooner a wait that cards
# cannot shorten is the greater evil.

# %% text
# ## Check with code
#
# Even without a desert, times do not add. While you wait for wood, brick comes in as well, so a route's time depends
# on its whole bill. Here is how long three cards of one kind take, on a number that comes once in nine rolls.

# %%
rng = np.random.default_rng(1)
rolls = rng.geometric(1 / 9, size=(100_000, 3)).sum(axis=1)
rolls.mean()

# %% text
# ## The full race
#
# So the kit cannot use Dijkstra's method for turns. It solves a Markov chain for each route that could be the best.
# On some boards the two routes are the same.

# %%
cheap, quick = cl.cheapest_route(me, given.start), cl.fastest_route(me, given.start)
cl.compare({f"cheapest, {cheap}": cl.rally_time(me, cheap), f"quickest, {quick}": cl.rally_time(me, quick)}).plot()

# %% text
# ## Stretch

# %% exercise
totals = rng.integers(1, 7, size=(20_000, 400, 2), dtype=np.int8).sum(axis=2, dtype=np.int8)
third = [((totals == number).cumsum(axis=1) < 3).sum(axis=1) + 1 for number in given.numbers]
lesson.check("stretch", np.maximum(*third).mean())

# %% teacher
# **Solution.** It is more than the slower kind's mean, and much less than the sum. That is why a bill spread over the
# resources that you earn is quick.
