"""Telling a database's URL from a folder, and showing it without its password."""

import re
from urllib.parse import unquote

from ..memory.errors import InputError

POSTGRES = re.compile(r"\s*postgres(?:ql)?://(?P<rest>.*?)\s*", re.IGNORECASE | re.DOTALL)
SECRET = re.compile(r"[^=]*(password|secret|scram_\w+_key)=")
NO_FOLDER = re.compile(r"://|^\s*postgres(ql)?:|(^|\s)(host|dbname|password)\s*=", re.IGNORECASE)


def postgres_url(location: str) -> str | None:
    """As libpq takes it, or None for a folder. No message repeats what may hold a password."""
    if found := POSTGRES.fullmatch(location):
        # libpq would take the end of such a password for the host, and name it in its errors.
        if re.search(r"[@/].*@", found["rest"], re.DOTALL):
            raise InputError(
                "in the store's URL, write @ as %40 and / as %2F in a name or password"
            )
        return f"postgresql://{found['rest']}"
    if NO_FOLDER.search(location):
        raise InputError("the store must be a folder, or a URL like postgresql://USER@HOST/NAME")
    return None


def without_password(location: str) -> str:
    if not POSTGRES.fullmatch(location):
        return location
    location = re.sub(r"(://[^:@/]*):.*@", r"\1@", location.strip(), flags=re.DOTALL)
    address, _, query = location.partition("?")
    kept = [pair for pair in query.split("&") if not SECRET.match(unquote(pair))]
    return f"{address}?{'&'.join(kept)}".rstrip("?")
