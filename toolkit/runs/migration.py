"""Bringing the `run.json` of an earlier format up to this one, as it is read."""

from typing import Any


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 named no data, and counted the lesions of one patient as one."""
    stored["ensemble"] = stored.pop("panel", None)
    stored["provenance"]["data"] = stored["provenance"]["layout"]
    if outcome := stored.get("outcome"):
        for guarantee in outcome["calibration"]["guarantees"]:
            guarantee["groups"] = guarantee["lesions"]
    return stored | {"format_version": 2}
