"""JSON schemas and JSON documents as flat facts, which two releases can be compared by."""

ANY_VALUE = "may be any"


def schema_facts(owner, schema, root, *, given, seen=()):
    """Pairs of an owner and a fact. A `given` document is one that the user sends."""
    if reference := schema.get("$ref"):
        if reference not in seen:
            target = root
            for part in reference.split("/")[1:]:
                target = target[part]
            yield from schema_facts(owner, target, root, given=given, seen=(*seen, reference))
        return

    def below(place, part):
        return schema_facts(place, part, root, given=given, seen=seen)

    if tagged := schema.get("discriminator"):
        for tag, reference in tagged["mapping"].items():
            yield from below(f"{owner}({tag})", {"$ref": reference})
        return
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from below(owner, choice)
    # What is never null any more breaks no reader.
    if (kind := schema.get("type")) and (given or kind != "null"):
        yield owner, kind
    if given:
        values = [schema["const"]] if "const" in schema else schema.get("enum", ())
        yield from ((owner, f"may be {value}") for value in values)
        if kind == "string" and not values:
            yield owner, ANY_VALUE
        yield from ((owner, f"requires {name}") for name in schema.get("required", ()))
    for name, part in schema.get("properties", {}).items():
        yield owner, f"has {name}"
        yield from below(f"{owner}.{name}", part)
    for part in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(part, dict):
            yield from below(f"{owner}[]", part)
    for part in schema.get("prefixItems", ()):
        yield from below(f"{owner}[]", part)


def document_facts(owner, value):
    if hasattr(type(value), "model_fields"):
        fields = type(value).model_fields | type(value).model_computed_fields
        value = {name: getattr(value, name) for name in fields}
    if isinstance(value, dict):
        for name, part in value.items():
            yield owner, f"has {name}"
            yield from document_facts(f"{owner}.{name}", part)
    elif not isinstance(value, str | bytes) and hasattr(value, "__iter__"):
        for part in value:
            yield from document_facts(f"{owner}[]", part)


def breaks(now, then):
    """What a program written against `then` would miss. Both map each owner to its facts."""
    found = []
    for owner, facts in then.items():
        present = set(now.get(owner, ()))
        for fact in facts:
            widened = fact.startswith("may be ") and ANY_VALUE in present
            if not (fact in present or widened or fact.startswith("requires ")):
                found.append(f"{owner}: no longer {fact!r}")
        new = sorted(present - set(facts))
        found += [f"{owner}: now {fact!r}" for fact in new if fact.startswith("requires ")]
    return found
