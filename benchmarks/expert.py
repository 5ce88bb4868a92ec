"""One expert against three planners: `python benchmarks/expert.py`. The seed is not one that it was tuned on."""

from common import heading, row

import catan_lab as cl

GAMES, SEED = 200, 2026

if __name__ == "__main__":
    heading()
    for variant in ("rally", "regatta"):
        study = cl.simulate(variant, games=GAMES, bots=["expert", *["planner"] * 3], seed=SEED, workers=2)
        mean, low, high, *_ = study.win_rates().table.loc["expert"]
        result = f"{mean:.1%} (95% interval {low:.1%} to {high:.1%})"
        row(f"{variant}: an expert's wins against three planners, {GAMES} games", result)
