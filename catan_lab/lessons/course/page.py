"""A page of HTML that needs no other file, no script and no network."""

from html import escape

from catan_lab._files import asset

FOOTER = "<footer>Made with Catan Lab, which is unofficial.</footer>"


def page(title: str, body: str) -> str:
    """`title` is plain text, and `body` is HTML."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{asset(__package__, 'page.css')}</style>\n"
        f"{body}\n{FOOTER}\n</html>\n"
    )
