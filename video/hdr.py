"""High dynamic range as an ordinary picture. Left alone, it looks grey and washed out."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
"""PQ and HLG, as defined in ITU-R BT.2100."""
WHITE_NITS = 203
HLG_PEAK_NITS = 1000
KNEE = 0.6
"""Light up to this share of white is left as it is; the rest is squeezed in above it."""
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    """For each 16-bit code, its light as a multiple of white."""
    code = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.SMPTE2084:
        power = code ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = HLG_PEAK_NITS * np.where(code <= 0.5, code**2 / 3, upper) ** 1.2
    return np.asarray(nits / WHITE_NITS, np.float32)


def tone_mapped(frame: av.VideoFrame, width: int, height: int) -> NDArray[np.uint8]:
    codes = frame.to_ndarray(width=width, height=height, format="rgb48le", interpolation="AREA")
    light = np.maximum(
        cv2.transform(_light(frame.color_trc)[codes.astype(np.uint16)], BT2020_TO_BT709), 0
    )
    # One gain for all three channels keeps the hue.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], KNEE))
    squeezed = KNEE + (1 - KNEE) * (peak - KNEE) / (peak + 1 - 2 * KNEE)
    shown = cv2.pow(light * (squeezed / peak)[..., None], 1 / 2.2)
    return np.asarray(cv2.convertScaleAbs(shown, alpha=255), np.uint8)
