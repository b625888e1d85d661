"""Draws ratios of times as bars, with matplotlib."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

COLOURS = ["#0072b2", "#e69f00", "#009e73"]  # Distinct under the common kinds of colour blindness.


@dataclass(frozen=True)
class Panel:
    title: str
    unit: str
    rows: dict[str, dict[str, float]]  # By row, then by tool. Every row has the same tools.


def draw_panel(axes: Any, panel: Panel) -> None:
    tools = list(next(iter(panel.rows.values())))
    height = 0.8 / len(tools)
    for index, tool in enumerate(tools):
        offset = (index - (len(tools) - 1) / 2) * height
        places = [row + offset for row in range(len(panel.rows))]
        ratios = [row[tool] for row in panel.rows.values()]
        bars = axes.barh(places, ratios, height, color=COLOURS[index], label=tool)
        labels = [f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}" for ratio in ratios]
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        axes.bar_label(bars, labels, padding=3, fontsize=8, bbox=backing)
    axes.axvline(1, color="grey", linewidth=0.8, linestyle="--", zorder=0)
    axes.set_yticks(range(len(panel.rows)), list(panel.rows))
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.03)
    axes.set(title=panel.title, xlabel=panel.unit)
    axes.spines[["top", "right"]].set_visible(False)
    if len(tools) > 1:
        axes.legend(frameon=False)


def draw(panels: list[Panel], path: Path) -> None:
    """The suffix of `path` chooses the format."""
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5 * len(panels), 4.2), layout="constrained")
    for index, panel in enumerate(panels, 1):
        draw_panel(figure.add_subplot(1, len(panels), index), panel)
    # An SVG keeps its text as text, and changes only where the figures do.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "adjoin"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
