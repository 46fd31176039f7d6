"""The data set's fields. FiftyOne can filter and sort only by those that are declared."""

from ...memory.record import Json

VERSION = "1.5.0"
"""The oldest FiftyOne that has all of these. A newer one migrates the data set as it loads it."""


def _field(name: str, kind: str, items: str = "", **more: object) -> Json:
    return {
        "name": name,
        "ftype": f"fiftyone.core.fields.{kind}Field",
        "subfield": f"fiftyone.core.fields.{items}Field" if items else None,
        "embedded_doc_type": None,
        "db_field": "_id" if name == "id" else name,
        "fields": [],
    } | more


def _fields(**kinds: str) -> list[Json]:
    """A kind such as `List String` is a list of those."""
    return [_field(name, *kind.split()) for name, kind in kinds.items()]


def _embedded(name: str, kind: str, fields: list[Json]) -> Json:
    return _field(
        name, "EmbeddedDocument", embedded_doc_type=f"fiftyone.core.{kind}", fields=fields
    )


def _labels(name: str, kind: str, fields: list[Json]) -> Json:
    common = _fields(id="ObjectId", tags="List String", label="String", confidence="Float")
    one = f"fiftyone.core.labels.{kind}"
    listed = _field(
        "detections", "List", "EmbeddedDocument", embedded_doc_type=one, fields=common + fields
    )
    return _embedded(name, f"labels.{kind}s", [listed])


def _spans(name: str, **kinds: str) -> Json:
    return _labels(name, "TemporalDetection", _fields(support="FrameSupport Int", **kinds))


_STORED = [
    *_fields(id="ObjectId", _dataset_id="ObjectId"),
    *(_field(name, "DateTime", read_only=True) for name in ("created_at", "last_modified_at")),
]
_SAMPLE = [
    *_STORED,
    *_fields(filepath="String", tags="List String", _media_type="String", _rand="Float"),
    *_fields(session="String", source="String", undecided="Int", suspect_count="Int"),
]
_OF_A_TRACK = {
    "entity": "String",
    "index": "Int",
    "status": "String",
    "exist_belief": "Float",
    "label_belief": "Float",
    "locked": "Boolean",
    "suspect": "Boolean",
    "properties": "List String",
}
_OF_A_RELATION = {"subject": "String", "object": "String", "status": "String"}
_OF_A_SUSPECT = {"claim": "String", "statement": "String", "entities": "List String"}
_BOX = _fields(bounding_box="List Float")
_DETECTIONS = _labels(
    "detections",
    "Detection",
    [
        *_BOX,
        *_fields(mask="Array", mask_path="String", **_OF_A_TRACK),
        _embedded("instance", "labels.Instance", _fields(id="ObjectId")),
    ],
)
_SUSPECT_BOXES = _labels("suspects", "Detection", _BOX + _fields(**_OF_A_SUSPECT))
_FILE = {"size_bytes": "Int", "mime_type": "String"}
_PICTURE = [
    _embedded(
        "metadata",
        "metadata.ImageMetadata",
        _fields(**_FILE, width="Int", height="Int", num_channels="Int"),
    ),
    _DETECTIONS,
    _SUSPECT_BOXES,
    _labels("relations", "Detection", _BOX + _fields(**_OF_A_RELATION)),
]
_VIDEO = [
    _embedded(
        "metadata",
        "metadata.VideoMetadata",
        _fields(**_FILE, frame_width="Int", frame_height="Int", frame_rate="Float")
        + _fields(total_frame_count="Int", duration="Float", encoding_str="String"),
    ),
    _spans("tracks", **_OF_A_TRACK),
    _spans("suspects", **_OF_A_SUSPECT),
    _spans("relations", **_OF_A_RELATION),
]
_FRAME = [
    *_STORED,
    *_fields(_sample_id="ObjectId", frame_number="FrameNumber"),
    _DETECTIONS,
    _SUSPECT_BOXES,
]


def metadata(classes: list[str], pictures: bool) -> Json:
    return {
        "name": "impact-cycle",
        "version": VERSION,
        "media_type": "image" if pictures else "video",
        "default_classes": classes,
        "sample_fields": _SAMPLE + (_PICTURE if pictures else _VIDEO),
        "frame_fields": [] if pictures else _FRAME,
    }
