"""One HTML file to send on: what was changed or is suspect, by whom and why, with pictures."""

from ..format import Format
from .page import write

FORMAT = Format(name="report", suffix=".report.html", write_memory=write)
