"""What can be asked of a memory. The parser writes these, and so may a hosted model."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, model_validator

from ..record import Record

Asks = Literal[
    "whether", "which", "count", "attribute", "times", "when", "duration", "order", "where",
    "doings", "timeline", "delay", "earlier", "length", "more", "explanation",
]  # fmt: skip
NEED_AN_ASKED_THING = ("which", "count", "attribute")
COMPARE_TWO = ("order", "earlier", "delay")


class _Part(Record):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Amount(_Part):
    least: NonNegativeInt = 0
    most: NonNegativeInt | None = None

    def allows(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)


class Thing(_Part):
    """A description that some entities fit. With nothing set, all do."""

    said: str = ""
    """The question's own words for it."""
    labels: tuple[str, ...] | None = None
    id: str | None = None
    values: tuple[str, ...] = ()
    """Attribute values that it has."""
    that: tuple["Clause", ...] = ()
    """What it takes part in, as the end whose role is `itself`."""
    parts: tuple["Thing", ...] = ()
    """It fits one of these. With the quantity `all`, each of them must take part."""
    quantity: Literal["some", "all"] | Amount = "some"
    role: Literal["asked", "itself", "subject", "object", "either"] | None = None
    """In a condition, `subject`, `object` and `either` stand for those of the main clause."""
    definite: bool = False
    """The question takes for granted that there is one."""
    vague: bool = False
    """The question says more of it than the memory can tell: "woman", where it has `adult`."""
    kind: bool = False
    """Its labels are those of a kind, such as vehicles."""

    def within(self) -> Iterator["Thing"]:
        yield self
        for part in self.parts:
            yield from part.within()
        for clause in self.that:
            yield from clause.things()


class Clause(_Part):
    subject: Thing = Field(default_factory=Thing)
    predicates: tuple[str, ...] = ()
    """Any of these relations or events. With none, the subject is merely in the picture."""
    object: Thing | None = None
    value: str | None = None
    """In place of predicates: the subject has this value of an attribute."""
    negated: bool = False
    edge: Literal["start", "end"] | None = None
    """Only the moment at which it starts or ends."""
    nth: int | None = None
    """Only that occurrence: 1 is the first, and -1 the last."""

    @property
    def ends(self) -> tuple[Thing, ...]:
        return (self.subject, self.object) if self.object else (self.subject,)

    def things(self) -> Iterator[Thing]:
        for end in self.ends:
            yield from end.within()


class Condition(_Part):
    link: Literal["before", "after", "while", "and"]
    """`and` asks only that the clause holds at some time."""
    clause: Clause


class Query(_Part):
    asks: Asks
    clause: Clause = Field(default_factory=Clause)
    conditions: tuple[Condition, ...] = Field((), max_length=8)
    attribute: str | None = None
    start: float | None = None
    end: float | None = None
    """Seconds. The same in both for one moment."""
    throughout: bool = False
    repeats: Amount | None = None
    """How often it must happen, for `whether` and `which`."""
    shortest: float | None = None
    longest: float | None = None
    """How many seconds it must last in all, likewise."""
    rank: Literal["longest", "shortest", "most often"] | None = None
    """For `which`: only the thing that does it so."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        asked = [end for end in self.clause.ends if end.role == "asked"]
        if self.asks in NEED_AN_ASKED_THING and len(asked) != 1:
            raise ValueError(f"{self.asks!r} needs one end of the clause with the role 'asked'")
        if self.asks == "attribute" and not self.attribute:
            raise ValueError("'attribute' needs the attribute's name")
        if self.asks in COMPARE_TWO and len(self.conditions) != 1:
            raise ValueError(f"{self.asks!r} needs one condition")
        if self.asks == "more" and not self.clause.object:
            raise ValueError("'more' needs an object to compare the subject with")
        if self.start is not None and self.end is not None and self.start > self.end:
            raise ValueError("it ends before it starts")
        return self

    def taking_nothing_for_granted(self) -> "Query":
        subject, other = self.clause.subject.but(definite=False), self.clause.object
        ends = {"subject": subject, "object": other and other.but(definite=False)}
        return self.but(clause=self.clause.but(**ends))

    def clauses(self) -> list[Clause]:
        top = [self.clause, *(condition.clause for condition in self.conditions)]
        return top + [inner for c in top for thing in c.things() for inner in thing.that]

    def things(self) -> list[Thing]:
        top = (self.clause, *(condition.clause for condition in self.conditions))
        return [thing for clause in top for thing in clause.things()]
