"""Controls that are live in a running notebook, and still show something where there is no kernel."""

import base64
import io
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def show_live(widget: ipywidgets.Widget, static: dict[str, str]) -> None:
    """One output in two forms. A front end shows the widget if it can, and else `static`, by MIME type."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({WIDGET_VIEW: view, **static}, raw=True)


def slider(draw: Callable[[Any], Figure], label: str, values: Iterable, start: object) -> None:
    """Show `draw(value)` under a slider over `values`. The static form is the figure for `start`.

    A number that is not among the values is added to them, since `start` is often a student's setting.
    """
    choices = list(values)
    if start not in choices:
        choices = sorted([*choices, start])

    @cache
    def picture(position: int) -> bytes:
        file = io.BytesIO()
        draw(choices[position]).savefig(file, format="png", dpi=100)
        return file.getvalue()

    first = choices.index(start)
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in choices]
    control = ipywidgets.SelectionSlider(
        options=[(name, position) for position, name in enumerate(names)],
        value=first,
        description=label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "100%"},
    )
    image = ipywidgets.Image(value=picture(first), layout={"max_width": "100%"})

    def redraw(change: dict) -> None:
        image.value = picture(change["new"])

    control.observe(redraw, "value")
    static = {"image/png": base64.b64encode(picture(first)).decode(), "text/plain": f"<Slider: {label}>"}
    show_live(ipywidgets.VBox([control, image], layout={"align_items": "flex-start"}), static)
