"""The report as one HTML file. It holds every claim, so its figures lead to them with no server."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from urllib.parse import urlencode

import jinja2

from .chart import chart_of
from .index import Index
from .report import Report
from .selection import Sample, Selection
from .sheet import AGENTS, sheet_of

FIELDS = (
    *("session", "claim", "says", "kind", "name", "label", "value", "given", "rival", "state"),
    *("decider", "decided", "locked", "overruled", "risk"),
)
SHOWN_ROWS = 15
"""Of a table. The rest unfold."""


def _link(claims: Selection) -> str:
    return f"#claims?{urlencode(claims.given_only())}"


def report_file(report: Report, index: Index, sample: Sample) -> bytes:
    query = f"SELECT {', '.join(FIELDS)} FROM indexed_claims ORDER BY risk DESC, session, claim"
    names, gaps = index.names(), index.select("SELECT session, gaps FROM indexed_sessions")
    # Most values repeat, so each is written once and the rows refer to it.
    values: dict[object, int] = {}
    rows = [
        [values.setdefault(value, len(values)) for value in (*row[:-1], round(row[-1], 2))]
        for row in index.select(query)
    ]
    data = {
        "fields": FIELDS,
        "values": list(values),
        "rows": rows,
        "videos": {id: {"name": names.get(id, id), "gaps": json.loads(own)} for id, own in gaps},
        "sample": sample,
        "agents": AGENTS,
    }
    template, script = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("report.html", "report_script.txt")
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.from_string(template).render(
        report=report,
        sheet=sheet_of(report),
        chart=chart_of(report.progress),
        link=_link,
        shown=SHOWN_ROWS,
        data=data,
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")
