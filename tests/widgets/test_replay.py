"""The replay without a browser: what it shows is read from the frames that it sends."""

from support.games import midgame

import catan_lab as cl


def test_a_slip_is_told_at_the_move_that_made_it():
    red = {"settlements": ["B1-B2-C2", "C4-C5-D4"], "hand": "4 wood"}
    game = midgame("regatta", cl.Rules(laps=1), red=red)
    game.play("trade 4 wood for 1 brick")
    game.play("end")
    review = cl.review(game, builds=False)
    (slip,) = review.mistakes.itertuples()
    frames = cl.replay(game, review=review)._frames["frames"]
    told = {number: sentence for number, (*_, events, sentence) in enumerate(frames) if "slip" in events}
    remark = f"That costs red {slip.cost:.1f} turns; better: {slip.better}."
    assert told == {1: f"{game.move_table.sentence[1]} {remark}"}
