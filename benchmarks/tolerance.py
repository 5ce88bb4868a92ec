"""Whether a mean is as near as it says: `python benchmarks/tolerance.py [positions]`.

Each random position is asked at four tolerances from 1 to 0.001, and at a far finer one that stands for the truth.
"""

import random
import sys

from common import heading, row
from support.questions import random_question

import catan_lab as cl

POSITIONS = 1265
FINE = 3e-5


def errors(seed):
    """Each answer's true error, as a share of the one that it reports."""
    ask, rng = random_question(seed), random.Random(seed)
    truth = ask(tolerance=FINE)
    for tolerance in (10 ** -rng.uniform(low, low + 0.75) for low in (0, 0.75, 1.5, 2.25)):
        answer = ask(tolerance=tolerance)
        share = max(0, abs(answer.mean() - truth.mean()) - truth.tolerance) / answer.tolerance
        if share > 1:
            print(
                f"position {seed}, tolerance {tolerance:.4g}: {answer.mean()} ± {answer.tolerance}, not {truth.mean()}"
            )
        yield share


def main(positions):
    heading()
    shares, refused = [], 0
    for seed in range(positions):
        try:
            shares += errors(seed)
        except cl.LimitError:
            refused += 1
    row(f"Answers further off than they say, of {len(shares):,}", str(sum(share > 1 for share in shares)))
    row("The largest error, as a share of the reported one", f"{max(shares):.2f}")
    row("Positions refused as too large", str(refused))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else POSITIONS)
