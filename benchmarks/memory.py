"""Peak memory on questions that come up against the solver's limit: `python benchmarks/memory.py`."""

from common import fresh_process, heading, row

from catan_lab.forecast.solver.solver import MAX_BYTES

SET_UP = """
import catan_lab as cl
me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
"""
# Each grows until the limit stops it, or is about the largest of its kind that is admitted.
QUESTIONS = {
    "The most hands: no hand limit, at the finest tolerance": """
cl.regatta_time(me.replace(rules=cl.Rules(hand_limit=99)), "S2", laps=1, tolerance=1e-6)""",
    "The most layers: a Rally of 53 cards, to 1 turn": """
cl.rally_time(me.replace(roads=[]), "S1 A1 B2 B3 C4 C5 D4 D3 E2", builds=["city A1-A2-B2"], tolerance=1)""",
    "The most choices: the distribution of a Rally with `by_turn=60`": """
cl.rally_time(me, "S2 A2 B2 C2 D2 E2", by_turn=60).std()""",
}

if __name__ == "__main__":
    heading()
    for name, code in QUESTIONS.items():
        seconds, peak = fresh_process(SET_UP + code)
        row(name, f"{peak:,.0f} MB of {MAX_BYTES / 1e6:,.0f}, in {seconds:.0f} s")
