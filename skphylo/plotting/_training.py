"""The course of a network's training."""

from numbers import Real
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from skphylo.exceptions import InputError
from skphylo.plotting._canvas import new_axes


def plot_training(history: Any, ax: Axes | None = None) -> Axes:
    """Draw the losses by epoch and, against a second axis, the normalised RF of the validation trees.

    Parameters
    ----------
    history : fitted estimator, or list of dict
        A dict for each epoch, as in ``history_``. Keys that end in ``loss`` or ``rf`` are drawn.
    ax : matplotlib axes, optional

    Returns
    -------
    matplotlib axes

    Examples
    --------
    >>> ax = plot_training([{"epoch": 1, "train_loss": 0.9}, {"epoch": 2, "train_loss": 0.6}])
    >>> ax.lines[0].get_ydata().tolist()
    [0.9, 0.6]
    """
    epochs = getattr(history, "history_", history)
    curves: dict[str, dict[int, Any]] = {}
    for number, epoch in enumerate(epochs if isinstance(epochs, list | tuple) else (), 1):
        for key, value in epoch.items():
            if key.endswith(("loss", "rf")) and isinstance(value, Real):
                curves.setdefault(key, {})[epoch.get("epoch", number)] = value
    if not curves:
        raise InputError("there is no history of training to draw: fit the estimator first")
    ax = ax or new_axes(6, 3.8, layout="constrained")
    has_loss = any(key.endswith("loss") for key in curves)
    rf_ax = ax.twinx() if has_loss and any(key.endswith("rf") for key in curves) else ax
    lines = []
    for number, (key, curve) in enumerate(curves.items()):
        axes, style, title = (ax, ".-", "loss") if key.endswith("loss") else (rf_ax, ".--", "normalised RF")
        label = key.replace("_", " ").replace("rf", "RF")
        lines += axes.plot(list(curve), list(curve.values()), style, color=f"C{number}", label=label)
        axes.set_ylabel(title)
    ax.set_xlabel("epoch")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    rf_ax.legend(handles=lines, frameon=False, loc="upper right")
    return ax
