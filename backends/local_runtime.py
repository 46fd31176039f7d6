"""Loading transformers models: what the local vision model and the local detector share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

from ..memory.errors import BackendError, InputError

NEEDED = ("torch", "torchvision", "transformers", "timm")

# The three verifiers run side by side, but one model already fills every core.
_one_at_a_time = threading.RLock()


def require_local_extra() -> None:
    if missing := [name for name in NEEDED if find_spec(name) is None]:
        raise InputError(
            f"local models need {', '.join(missing)}: install impact-cycle with its `local` "
            "extra (pip install '.[local]' in the checkout), or choose another --backend"
        )


@contextmanager
def loaded(name: str, model_class: str) -> Iterator[tuple[Any, Any]]:
    """A model and its processor, for the sole use of the caller. Loads on first use."""
    require_local_extra()
    import torch

    with _one_at_a_time:
        model, processor = _load(name, model_class)
        try:
            with torch.inference_mode():
                yield model, processor
        except torch.OutOfMemoryError as error:
            raise BackendError(f"the model {name} does not fit in the GPU's memory") from error


@cache
def _load(name: str, model_class: str) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    # Half precision is slower than float32 on most CPUs.
    dtype = torch.float32 if device == "cpu" else "auto"
    with _loading(name):
        processor = transformers.AutoProcessor.from_pretrained(name)
        model = getattr(transformers, model_class).from_pretrained(name, dtype=dtype)
    return model.to(device).eval(), processor


@cache
def model_type(name: str) -> str:
    """The architecture, read without loading the weights."""
    require_local_extra()
    with _one_at_a_time, _loading(name):
        import transformers

        return str(transformers.AutoConfig.from_pretrained(name).model_type)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().splitlines()[0]
        raise BackendError(f"cannot load the model {name}: {cause}") from error
