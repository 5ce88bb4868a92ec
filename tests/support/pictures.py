"""Looking into figures."""

import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from catan_lab.plotting import svg
from catan_lab.plotting.figure import spec_of
from catan_lab.plotting.restating import plain_figure


def plain_spec(figure):
    """The marks that a saved SVG is drawn from. None may be left out."""
    spec, left_out, _ = plain_figure(spec_of(figure))
    assert left_out == []
    return spec


def drawing_of(figure):
    return svg.render(plain_spec(figure))


def texts(drawing):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(drawing).iterfind(".//{*}text")]


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
