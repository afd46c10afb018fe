"""Run every benchmark, or those named, and print a Markdown table for each."""

import subprocess
import sys
from pathlib import Path

found = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py") if "\ndef run(" in path.read_text())
failed = []
for name in sys.argv[1:] or found:
    print(f"\n## {name}\n\n| Measure | Value | Target |\n|---|---|---|", flush=True)
    # A process each, so that one benchmark's imports and memory do not colour the next.
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
