"""A data set as FiftyOne writes it, which `fiftyone.types.FiftyOneDataset` loads."""

from ..format import Format
from . import writer

FORMAT = Format(
    name="fiftyone",
    title="FiftyOne",
    write_set=writer.write_set,
    shows_status=True,
    holds_masks=True,
)
