"""Bringing a run of an earlier format up to this one, as it is read."""

from typing import Any

from toolkit.recipe import Recipe


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 named no data, and counted the lesions of one patient as one."""
    stored["ensemble"] = stored.pop("panel", None)
    for member in (stored["ensemble"] or {}).get("members", ()):
        member["recipe"]["field_crop"] = False
    stored["provenance"]["data"] = stored["provenance"]["layout"]
    if outcome := stored.get("outcome"):
        for guarantee in outcome["calibration"]["guarantees"]:
            guarantee["groups"] = guarantee["lesions"]
    return stored | {"format_version": 2}


def with_whole_frame(stored: Recipe) -> Recipe:
    """A run stores every setting. So one that lacks these is of format 1, which had neither."""
    if "field_crop" in stored.model_fields_set:
        return stored
    augment = stored.augment.model_copy(update={"corrupt": 0})
    return stored.model_copy(update={"field_crop": False, "augment": augment})
