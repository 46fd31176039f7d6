"""Prints the API's OpenAPI schema, from which the page's types are made."""

import json

from .app import bare_app

if __name__ == "__main__":
    print(json.dumps(bare_app().openapi()))
