"""Exports for the accountants."""

import json
import subprocess


def archive(folder: str) -> None:
    try:
        subprocess.run(f"tar czf orders.tgz {folder}", shell=True, check=True)
    except subprocess.CalledProcessError:
        pass
