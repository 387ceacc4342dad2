"""What all pictures share: new axes, users' names as plain text, and saving."""

from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from skphylo.exceptions import InputError, listing
from skphylo.io._text import Source, atomic_write, suffix_of

INK, ACCENT, FAINT = "#222222", "#c4432b", "#aaaaaa"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a name such as $x$ is not a formula
FONT_SIZE, SMALLEST_FONT = 8.0, 3.0
ROW_HEIGHT = 1.35  # in units of the font size
MAX_INCHES = 200  # the longest page that PDF viewers open


def new_axes(width: float, height: float, **options: Any) -> Axes:
    """Axes in a new pyplot figure of the given size in inches."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), **options).add_subplot()


def size_in_points(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def fitting_font(height: float, n_rows: float) -> float:
    """The font size at which rows of text fit into a height in points, or 0 if that would be too small to read."""
    size = min(FONT_SIZE, height / n_rows / ROW_HEIGHT)
    return size if size >= SMALLEST_FONT else 0.0


def printable(name: str) -> str:
    """The name with escapes for its control characters, which neither fonts nor SVG can hold."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)


def widest(names: list[str]) -> float:
    """The width in points of the widest name, in a font of size 1. The longest few stand for all."""
    font = FontProperties(size=100)
    longest = sorted(names, key=len)[-20:]
    return max(text_to_path.get_text_width_height_descent(name, font, ismath=False)[0] for name in longest) / 95


def figure_format(path: Source) -> str:
    """The kind of picture that the extension asks for."""
    formats = [name for name in FigureCanvasBase.get_supported_filetypes() if name not in ("pgf", "raw", "rgba")]
    if suffix_of(path) not in formats:
        raise InputError(f"{path}: the name of a picture must end in one of {listing(formats, most=20)}")
    return suffix_of(path)


def save_figure(figure: Figure | Axes, path: Source) -> None:
    """Save a figure, or the figure of some axes, atomically. In SVG and PDF, names stay text that can be searched.

    Examples
    --------
    >>> import tempfile
    >>> from skphylo.plotting import plot_tree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_figure(plot_tree("(a,b,c);"), f"{folder}/tree.svg")
    """
    root: Any = figure.figure.figure if isinstance(figure, Axes) else figure
    with atomic_write(path, binary=True) as file, mpl.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        root.savefig(file, format=figure_format(path), dpi=150)
