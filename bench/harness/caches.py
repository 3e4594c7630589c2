"""Where the libraries keep compiled code."""

VARIABLES = (
    "CUTWATER_CACHE_DIR",
    "CUPY_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
)


def caches_in(folder: str) -> dict[str, str]:
    """The environment variables that put every cache there."""
    return {variable: f"{folder}/{variable}" for variable in VARIABLES}
