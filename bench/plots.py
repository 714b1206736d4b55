"""Small SVG line charts for the docs. The same figures always give the same bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
MARKERS = "os^Dv."
MOST_MARKED_POINTS = 20

Line = Sequence[tuple[float, float]]


@dataclass
class Panel:
    """One chart. Points of a line that share an x are samples: their mean is drawn, their range shaded."""

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Line]
    log_x: bool = False
    log_y: bool = False
    y_range: tuple[float, float] | None = None


def draw_line(axes: Axes, number: int, name: str, line: Line) -> None:
    samples: dict[float, list[float]] = {}
    for x, y in sorted(line):
        samples.setdefault(x, []).append(y)
    colour = COLOURS[number % len(COLOURS)]
    marker = MARKERS[number % len(MARKERS)] if len(samples) <= MOST_MARKED_POINTS else ""
    xs, groups = list(samples), list(samples.values())
    axes.plot(xs, [sum(ys) / len(ys) for ys in groups], label=name, color=colour, marker=marker, markersize=4)
    if len(line) > len(samples):
        lows, highs = [min(ys) for ys in groups], [max(ys) for ys in groups]
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.15, linewidth=0)


def draw_panel(axes: Axes, panel: Panel) -> None:
    for number, (name, line) in enumerate(panel.lines.items()):
        draw_line(axes, number, name, line)
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    axes.set(xscale="log" if panel.log_x else "linear", yscale="log" if panel.log_y else "linear")
    if panel.y_range:
        axes.set_ylim(*panel.y_range)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)


def save(path: Path, *panels: Panel) -> None:
    """Writes the panels side by side."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tacit", "font.size": 9}):
        figure = Figure(figsize=(4.6 * len(panels), 3.2), layout="constrained")
        for number, panel in enumerate(panels, 1):
            draw_panel(figure.add_subplot(1, len(panels), number), panel)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})
