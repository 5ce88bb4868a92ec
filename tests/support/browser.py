"""A real JupyterLab in a real Chromium, started the way that users start it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import pytest
from playwright.sync_api import sync_playwright

PATIENCE = 120_000  # ms
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
_IDLE = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("the browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(start, environment, folder, port):
    """A server's process, once it listens at the port."""
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(start, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder)
    try:
        while not is_listening(port):
            assert server.poll() is None, (folder / "log").read_text()
            time.sleep(0.2)
        yield server
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def jupyter_lab(browser, folder, python=sys.executable):
    port = free_port()
    token = secrets.token_hex(16)
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / name) for name in private} | {"JUPYTER_TOKEN": token}
    options = [
        *("--no-browser", "--ip", "127.0.0.1", "--port", str(port), "--ServerApp.port_retries=0"),
        *("--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        *["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    settings = folder / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    start = [python, "-m", "catan_lab", "--dir", folder / "work", *options]
    with serving(start, environment, folder, port) as server:
        yield Lab(browser, server, folder / "work", f"http://127.0.0.1:{port}", token)


class Lab:
    def __init__(self, browser, server, folder, address, token):
        self.browser, self.server, self.folder, self.address, self.token = browser, server, folder, address, token

    def write(self, *sources):
        """The name of a new notebook with these cells."""
        name = f"{secrets.token_hex(4)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = list(map(nbformat.v4.new_code_cell, sources))
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)
        return name

    def run_cells(self, *sources):
        return self.run(self.write(*sources))

    def open(self, name):
        """A page that shows the notebook, of which nothing has run."""
        page = self.browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.goto(f"{self.address}/lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}")
        wait_until_idle(page)
        return page

    def run(self, name):
        """A page on which the notebook has run from top to bottom without an error."""
        page = self.open(name)
        command(page, "notebook:run-all-cells")
        page.wait_for_function(_IDLE)
        cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        code = [cell for cell in cells if cell["cell_type"] == "code" and cell["source"]]
        assert [out for cell in code for out in cell["outputs"] if out["output_type"] == "error"] == []
        assert all(cell["execution_count"] for cell in code)
        return page

    def close(self, page):
        """Close the page, and end its kernel."""
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.close()


def wait_until_idle(page):
    page.wait_for_function(f"window.jupyterapp && {_IDLE}")


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def switch_to(page, name):
    """Show another notebook in place of the page's own. Loading JupyterLab afresh takes several times as long."""
    page.evaluate(
        """async path => {
            const shown = jupyterapp.shell.currentWidget;
            await shown.sessionContext.shutdown();
            shown.dispose();
            await (await jupyterapp.commands.execute("docmanager:open", {path})).revealed;
        }""",
        name,
    )
    page.wait_for_function(f"name => jupyterapp.shell.currentWidget?.context?.path === name && {_IDLE}", arg=name)


def run_cell(page, at):
    page.evaluate("at => { jupyterapp.shell.currentWidget.content.activeCellIndex = at }", at)
    command(page, "notebook:run-cell")


def reload(page):
    """Save, and reload. Widgets come back some time later, once the kernel has answered."""
    command(page, "docmanager:save")
    page.reload()
    wait_until_idle(page)
