"""`trim`, `fill` and `remove-boxes`: a track's boxes over a range of frames."""

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import End, EntityId, Start, apply_edit


def _add_command(op: str, help: str) -> None:
    @app.command(op.replace("_", "-"), help=help)
    def edit_range(
        session: SessionId,
        entity: EntityId,
        start: Start,
        end: End,
        supervisor: SupervisorOption = None,
        store: StoreOption = None,
        as_json: JsonOption = False,
    ) -> None:
        apply_edit(session, supervisor, store, as_json, op=op, entity=entity, start=start, end=end)


_add_command("trim", "Keep only an entity's boxes from START to END.")
_add_command("fill", "Fill the gaps between an entity's boxes from START to END, linearly.")
_add_command("remove_boxes", "Take an entity's boxes off the frames from START to END.")
_add_command("remove_masks", "Take an entity's masks off the frames from START to END.")
