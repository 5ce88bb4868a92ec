from lab import PATIENCE, click_at, reload
from playwright.sync_api import expect

import catan_lab as cl
from catan_lab.board.places import position

RACER = 'me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])'


def test_the_tour_runs_in_jupyterlab(lab):
    page = lab.run("00_tour.ipynb")
    expect(page.get_by_text("From S1,")).to_be_attached(timeout=PATIENCE)


def test_the_map_and_the_distribution_follow_the_start(lab, me):
    page = lab.run_cells(f"import catan_lab as cl\n{RACER}\ncl.explore(me, 'rally', 'S2')")
    plots = page.locator(".catan-plots .js-plotly-plot")
    expect(page.get_by_text("From S2,")).to_contain_text("12 cards, 20.46 turns", timeout=PATIENCE)

    page.get_by_role("button", name="S3", exact=True).click()
    quick = cl.fastest_route(me, "S3")
    told = f"{quick.cards} cards, {cl.rally_time(me, quick).mean():.2f} turns"
    expect(page.get_by_text("From S3,")).to_contain_text(told, timeout=PATIENCE)
    for resource, cards in quick.table[["resource", "cards"]].dropna().itertuples(index=False):
        expect(plots.first).to_contain_text(f"{cards} {resource}")

    page.get_by_role("button", name="Regatta").click()
    expect(page.get_by_text("From S2, the race")).to_be_visible(timeout=PATIENCE)
    click_at(plots.first, *position("S10"))
    race = cl.regatta_time(me, "S10")
    expect(page.get_by_text("From S10, the race")).to_contain_text(f"{race.mean():.2f}", timeout=PATIENCE)
    expect(plots.first).to_contain_text("Tolls from S10")
    drawn = plots.nth(1).evaluate("plot => plot.data[0]")
    assert max(abs(race.pmf(drawn["x"]) - drawn["y"])) < 1e-5

    reload(page)
    expect(plots.first).to_contain_text("Tolls from S10", timeout=PATIENCE)
