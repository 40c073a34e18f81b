"""These tests need the Parquet module and pyarrow. They share tests/cli's fixtures and modules."""

import runpy
import sys
from pathlib import Path

CLI = Path(__file__).resolve().parents[1] / "cli"
sys.path.append(str(CLI))
shared = runpy.run_path(str(CLI / "conftest.py"))
globals().update({name: value for name, value in shared.items() if not name.startswith("_")})
