"""Using a lab in a real browser."""

import re

from playwright.sync_api import expect

from support.browser import PATIENCE

expect.set_options(timeout=PATIENCE)


class Clicks:
    """Each step waits until the kernel has answered it."""

    def __init__(self, page, nth=0):
        self.page, self.screen = page, page.locator(".catan-lab").nth(nth)

    def do(self, act):
        expect(self.screen).to_have_attribute("data-actions", re.compile(r"\d"))
        before = self.screen.get_attribute("data-actions")
        act()
        expect(self.screen).not_to_have_attribute("data-actions", before)

    def seen(self, selector):
        return self.screen.locator(selector).locator("visible=true")

    def button(self, name):
        return self.screen.get_by_role("button", name=name, exact=True).first

    def press(self, *names):
        for name in names:
            self.do(self.button(name).click)

    def open(self, title):
        self.do(self.screen.get_by_role("tab", name=title).click)

    def click(self, *places):
        for place in places:
            self.do(self.seen(f'[data-place="{place}"]').click)

    def field(self, label):
        return self.screen.get_by_label(label, exact=True).locator("visible=true")

    def type(self, label, text):
        self.field(label).fill(text)
        self.do(lambda: self.page.keyboard.press("Enter"))

    def choose(self, label, option):
        self.do(lambda: self.field(label).select_option(option))

    def upload(self, name, text):
        with self.page.expect_file_chooser() as chooser:
            self.screen.get_by_role("button", name="upload").click()
        self.do(lambda: chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()}))

    @property
    def notice(self):
        return self.screen.get_by_role("alert")

    def settled(self):
        """All answers are in, and nothing sticks out at the side."""
        expect(self.screen).to_have_attribute("aria-busy", "false")
        self.page.wait_for_function("lab => lab.scrollWidth <= lab.clientWidth + 1", arg=self.screen.element_handle())
        return self.screen
