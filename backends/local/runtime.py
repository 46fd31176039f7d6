"""Loading transformers models: what the local vision model and the local detector share."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar

from ...memory.errors import BackendError, InputError
from .folding import fold_frozen_norms
from .precision import halved, has_bfloat16

NEEDED = ("torch", "torchvision", "transformers", "timm")

T = TypeVar("T")
Adapt = Callable[[Any], None]
"""Changes a config before the weights are loaded. Equal ones share the loaded model."""

# The three verifiers run side by side, but one model already fills every core. A lock would not
# do as well: OpenMP gives each calling thread a team, and slows down once they outnumber the cores.
_model_thread = ThreadPoolExecutor(1, "local-model")


def require_local_extra(
    needing: str = "local models", otherwise: str = ", or choose another --backend"
) -> None:
    if missing := [name for name in NEEDED if find_spec(name) is None]:
        raise InputError(
            f"{needing} need {', '.join(missing)}: install impact-cycle with its `local` "
            f"extra (pip install '.[local]' in the checkout){otherwise}"
        )


def with_model(
    name: str,
    model_class: str,
    work: Callable[[Any, Any], T],
    adapt: Adapt | None = None,
    exact: bool = False,
) -> T:
    """Give `work` the sole use of a model and its processor. Loads on first use.

    An `exact` model is a copy of its own, which stays in float32 on any processor.
    """
    require_local_extra()

    def run() -> T:
        import torch

        model, processor = _load(name, model_class, adapt, exact)
        try:
            with torch.inference_mode():
                return work(model, processor)
        except torch.OutOfMemoryError as error:
            raise BackendError(f"the model {name} does not fit in the GPU's memory") from error

    return _model_thread.submit(run).result()


def _device() -> Any:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or "cpu"


def describe_device() -> str:
    require_local_extra()
    import torch

    if (device := _device()) != "cpu":
        return f"{device}, with PyTorch {torch.__version__}"
    return (
        f"no GPU, so {torch.get_num_threads()} thread(s) of the processor "
        f"({torch.backends.cpu.get_cpu_capability()}, {'' if has_bfloat16() else 'no '}bfloat16), "
        f"with PyTorch {torch.__version__}"
    )


@cache
def _load(name: str, model_class: str, adapt: Adapt | None, exact: bool) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = _device()
    dtype = torch.float32 if device == "cpu" else "auto"
    with _loading(name):
        options = {}
        if adapt:
            adapt(config := transformers.AutoConfig.from_pretrained(name))
            options["config"] = config
        processor = transformers.AutoProcessor.from_pretrained(name)
        loader = getattr(transformers, model_class)

        def read() -> Any:
            model = loader.from_pretrained(name, dtype=dtype, **options).eval()
            fold_frozen_norms(model)
            return model

        model = halved(name, read) if device == "cpu" and not exact and has_bfloat16() else read()
    return model.to(device), processor


@cache
def model_config(name: str) -> Any:
    """Read without loading the weights."""
    require_local_extra()

    def read() -> Any:
        with _loading(name):
            import transformers

            return transformers.AutoConfig.from_pretrained(name)

    return _model_thread.submit(read).result()


def model_type(name: str) -> str:
    return str(model_config(name).model_type)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().splitlines()[0]
        raise BackendError(f"cannot load the model {name}: {cause}") from error
