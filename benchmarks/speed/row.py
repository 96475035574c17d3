"""One line of the results table."""

from dataclasses import dataclass


@dataclass
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else "met" if self.met else "**missed**"
        return f"| {self.what} | {self.measured} | {self.target} | {verdict} |"


HEADER = "| what | measured | target | |\n|---|---|---|---|"
