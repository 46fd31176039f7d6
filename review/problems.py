"""A refusal: JSON for a program, and a page for a person who opened the address in a browser."""

from html import escape

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>IMPACT-CYCLE</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/main.css">
<div class="rest">
<img src="/icon.svg" alt="">
<h1>This page cannot be shown</h1>
<p>{cause}.</p>
{way_on}
</div>
</html>
"""
WAY_ON = '<p><a href="/">Go to the list of sessions</a></p>'


def problem(request: Request, status: int, detail: str) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status)
    cause = escape(detail[:1].upper() + detail[1:])
    return HTMLResponse(PAGE.format(cause=cause, way_on=WAY_ON * (status == 404)), status)
