"""A model folder's graphs on ONNX Runtime."""

import io
import os
from contextlib import redirect_stdout
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eventlens.errors import ModelError, UsageError, unknown
from eventlens.model import folder as files
from eventlens.model.folder import ModelFolder

# Unless this is set when it is imported, ONNX Runtime keeps a device id and reports usage home.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


class Device(NamedTuple):
    """`batch_pieces` is the most that one call is given. A `half` device runs those graphs."""

    provider: str
    options: dict[str, str]
    batch_pieces: int
    half: bool = False


DEVICES = {
    # Larger batches fall out of the processor's cache and run slower.
    "cpu": Device("CPUExecutionProvider", {}, 256),
    # TF32 would make a score depend on its batch, by more than many words weigh.
    "cuda": Device("CUDAExecutionProvider", {"use_tf32": "0"}, 8192),
    "cuda-half": Device("CUDAExecutionProvider", {"use_tf32": "0"}, 16384, half=True),
}
_NO_CUDA = "CUDA does not start. Check its driver and libraries, or drop --device."


class Runtime:
    """Each call uses one core and releases the interpreter, so threads scale it."""

    def __init__(self, folder: ModelFolder, device: str = "cpu") -> None:
        if device not in DEVICES:
            raise unknown("device", device, DEVICES)
        self._folder, self.device = folder, DEVICES[device]
        if self.device.provider not in onnxruntime.get_available_providers():
            raise UsageError(
                "this ONNX Runtime has no CUDA. Install onnxruntime-gpu in its place, "
                "or drop --device."
            )
        if (
            self.device.half
            and files.HALF_GRAPHS[files.TRIGGER_GRAPH] not in folder.config.checksums
        ):
            raise UsageError(f"{folder.path}: has no graphs in half precision. Use --device cuda.")
        if self.device.provider == "CUDAExecutionProvider":
            with redirect_stdout(io.StringIO()):  # Its remarks would land among the results.
                onnxruntime.preload_dlls()  # Those that pip installed are not on the search path.
        self._lent: list[object] = []  # Memory that the sessions may still read from.
        self.tagger = self._open(files.TRIGGER_GRAPH)

    @cached_property
    def reader(self) -> onnxruntime.InferenceSession:
        return self._open(files.EVENT_GRAPH)

    @cached_property
    def definitions(self) -> onnxruntime.InferenceSession:
        return self._open(files.DEFINITION_GRAPH, files.DEFINITION_WEIGHTS)

    def _open(self, name: str, *more_weights: str) -> onnxruntime.InferenceSession:
        name = files.HALF_GRAPHS[name] if self.device.half else name
        onnxruntime.disable_telemetry_events()  # For Windows, and for an earlier import.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It keeps a plan for every input shape it has seen.
        options.log_severity_level = 3
        path, weights = self._folder.path / name, [files.WEIGHTS, *more_weights]
        if (self._folder.path / files.WEIGHTS).is_symlink():
            # As in the hub's cache. ONNX Runtime refuses a link that leads out of the folder.
            contents = [np.fromfile(self._folder.path / file, np.uint8) for file in weights]
            options.add_external_initializers_from_files_in_memory(
                weights, contents, list(map(len, contents))
            )
            self._lent += contents
        try:
            session = onnxruntime.InferenceSession(
                path,
                options,
                providers=[(self.device.provider, self.device.options)],
                enable_fallback=False,
                # On a CPU the fused operator is slower than the two that it replaces.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except Exception as error:  # ONNX Runtime's errors share no base class.
            cause = str(error).partition("\n")[0]
            if "CUDA failure" in cause:
                raise UsageError(_NO_CUDA) from None
            raise ModelError(f"{path}: cannot be run ({cause}). Upgrade onnxruntime.") from None
        if self.device.provider not in session.get_providers():  # A library is missing.
            raise UsageError(_NO_CUDA)
        return session
