"""`Session` for one video and `Workspace` for many: the only door to what lies behind.

The page, the command line and the evaluation import only these names. They load on first use, so
that `impact-cycle --help` does not wait for LangGraph.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "..backends.asker": ["Progress"],
    "..formats.registry": ["format_names"],
    "..graph_flow.edit_operations": ["supervisor_name"],
    "..graph_flow.models": ["check_usable", "in_force"],
    "..graph_flow.settings": ["Settings"],
    "..graph_flow.settings_sources": ["change_settings", "load_settings"],
    "..storage.address": ["without_password"],
    "..storage.database": ["StoreError"],
    "..storage.sqlite": ["explain_store_failure"],
    "..storage.store": ["short_id"],
    ".batch": ["Batch", "Outcome", "Prospect"],
    ".conflicts": ["Seen"],
    ".dataset.chart": ["Chart", "chart_of"],
    ".dataset.classes": ["ClassUse"],
    ".dataset.data_set": ["DataSet"],
    ".dataset.grid": ["Group", "Page"],
    ".dataset.joint_edits": ["Done"],
    ".dataset.report": ["Report"],
    ".dataset.selection": ["FoundClaims", "Selection"],
    ".dataset.settling": ["Verdict"],
    ".dataset.sheet": [
        "Sheet",
        "actor_named",
        "check_in_words",
        "counted",
        "decider_name",
        "sheet_of",
    ],
    ".dataset.spot_check": ["DataSetCheck"],
    ".doctor": ["examine"],
    ".estimate": ["SECONDS_A_REQUEST", "Forecast", "forecast"],
    ".export": ["Export"],
    ".history": ["Line", "Step"],
    ".loans": ["Asked"],
    ".one_queue": ["OpenQuestions"],
    ".refusals": ["Refusal"],
    ".segmenting.following": ["Followed"],
    ".segmenting.masking": ["Masked"],
    ".session": ["Session"],
    ".status": ["Status"],
    ".stored_session": ["StoredSession"],
    ".teaching.report": ["Taught"],
    ".time_left": ["WHOLE_VIDEO"],
    ".workspace": ["Workspace"],
}

if TYPE_CHECKING:
    from ..backends.asker import Progress as Progress
    from ..formats.registry import format_names as format_names
    from ..graph_flow import edits as edits
    from ..graph_flow.edit_operations import supervisor_name as supervisor_name
    from ..graph_flow.models import check_usable as check_usable
    from ..graph_flow.models import in_force as in_force
    from ..graph_flow.settings import Settings as Settings
    from ..graph_flow.settings_sources import change_settings as change_settings
    from ..graph_flow.settings_sources import load_settings as load_settings
    from ..storage.address import without_password as without_password
    from ..storage.database import StoreError as StoreError
    from ..storage.sqlite import explain_store_failure as explain_store_failure
    from ..storage.store import short_id as short_id
    from .batch import Batch as Batch
    from .batch import Outcome as Outcome
    from .batch import Prospect as Prospect
    from .conflicts import Seen as Seen
    from .dataset.chart import Chart as Chart
    from .dataset.chart import chart_of as chart_of
    from .dataset.classes import ClassUse as ClassUse
    from .dataset.data_set import DataSet as DataSet
    from .dataset.grid import Group as Group
    from .dataset.grid import Page as Page
    from .dataset.joint_edits import Done as Done
    from .dataset.report import Report as Report
    from .dataset.selection import FoundClaims as FoundClaims
    from .dataset.selection import Selection as Selection
    from .dataset.settling import Verdict as Verdict
    from .dataset.sheet import Sheet as Sheet
    from .dataset.sheet import actor_named as actor_named
    from .dataset.sheet import check_in_words as check_in_words
    from .dataset.sheet import counted as counted
    from .dataset.sheet import decider_name as decider_name
    from .dataset.sheet import sheet_of as sheet_of
    from .dataset.spot_check import DataSetCheck as DataSetCheck
    from .doctor import examine as examine
    from .estimate import SECONDS_A_REQUEST as SECONDS_A_REQUEST
    from .estimate import Forecast as Forecast
    from .estimate import forecast as forecast
    from .export import Export as Export
    from .history import Line as Line
    from .history import Step as Step
    from .loans import Asked as Asked
    from .one_queue import OpenQuestions as OpenQuestions
    from .refusals import Refusal as Refusal
    from .segmenting.following import Followed as Followed
    from .segmenting.masking import Masked as Masked
    from .session import Session as Session
    from .status import Status as Status
    from .stored_session import StoredSession as StoredSession
    from .teaching.report import Taught as Taught
    from .time_left import WHOLE_VIDEO as WHOLE_VIDEO
    from .workspace import Workspace as Workspace
else:

    def __getattr__(name: str) -> object:
        if name == "edits":
            return import_module("..graph_flow.edits", __name__)
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
