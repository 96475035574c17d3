"""A small demo with one control of each kind, and no course maths."""

from bo_teach.live import Choice, Demo, Points, Seed, Slider, Switch


def axes(fig, shape):
    return fig.add_subplot(xlim=(0, 1), ylim=(0, 1), title=f"power {shape}")


def draw(ax, height, shape, flat, seed, points, tilt):
    ax.plot([0, 0.5, 1], [tilt, height**shape, 0 if flat else 1], label="curve")
    ax.plot(*points.T, "o")
    return f"height {height}, power {shape}, seed {seed}, tilt {tilt}, σ_f <b>"


def toy(draw=draw):
    controls = {
        "height": Slider(0.5, 0, 1, step=0.1, play=True),
        "tilt": Slider(0, 0, 1, step=0.25, only_when={"shape": ["square"]}),
        "shape": Choice({"line": 1, "square": 2}),
        "flat": Switch(),
        "seed": Seed(clears=["points"]),
        "points": Points([(0.2, 0.3)]),
    }
    return Demo(
        axes, draw, description="A bent <line>.", controls=controls, name="toy", title="Toy"
    )
