"""How long a server is waited for."""

import os


def timeout_seconds() -> float:
    return float(os.environ.get("IGFD_TIMEOUT") or 120)
