"""The benchmark: `python3 -m bench` from the root of the checkout. docs/performance.md gives the method."""

import sys
from pathlib import Path

# The tests' servers, clients and generators serve here too.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
