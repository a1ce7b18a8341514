"""Validate notebooks against nbformat's schema, as the configuration of jupyter-execute."""

import json
import sys
from pathlib import Path

import nbformat.validator

for path in sorted(Path().glob("0*.ipynb")):
    for error in nbformat.validator.iter_validate(json.loads(path.read_text(encoding="utf-8"))):
        sys.exit(f"{path}: {error}")
    print("valid", path)
sys.exit(0)
