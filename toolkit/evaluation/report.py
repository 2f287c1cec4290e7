import json
from pathlib import Path

from toolkit.runs.held_out import HeldOut
from toolkit.runs.run import Run
from toolkit.storage import private_folder


def write_report(run: Run, data: HeldOut, folder: Path) -> None:
    figures = dict.fromkeys(("macro_auroc", "macro_f1", "ece"))
    (private_folder(folder) / "metrics.json").write_text(json.dumps({"images": len(data.unseen), **figures}))
