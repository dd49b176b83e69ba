import sys
from importlib import import_module

from benchmarks.common import processor

BENCHMARKS = {
    "slider": "solvers",
    "leave_one_out": "solvers",
    "search": "solvers",
    "flipped_labels": "solvers",
    "descriptors": "descriptors",
    "encoder": "encoder",
    "agreement": "encoder",
    "proteome": "encoder",
    "fronts": "fronts",
    "scaling": "fronts",
    "large_training": "fronts",
    "app": "browser",
    "classroom": "classroom",
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"Unknown benchmark {unknown.pop()}. They are: {', '.join(BENCHMARKS)}.")
print(processor())
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}", flush=True)
    getattr(import_module(f"benchmarks.{BENCHMARKS[name]}"), name)()
