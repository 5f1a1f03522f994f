"""`python -m benchmarks [PART ...]` prints Markdown tables. With no part named, it runs all but `accuracy`.

`python -m benchmarks release CHECKOUT [ROW ...]` times this tree beside a checkout of release 0.1.0.
"""

import sys
from importlib import import_module

from benchmarks.harness import heading

BESIDE_PEERS = ("tree", "models", "additive", "imputation", "reading", "pages")
PARTS = (*BESIDE_PEERS, "accuracy", "scale", "classroom")

if __name__ == "__main__" and sys.argv[1:2] == ["release"]:
    import_module("benchmarks.release").run(sys.argv[2:])
elif __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    for part in sys.argv[1:] or [part for part in PARTS if part != "accuracy"]:  # which needs the extra `bench`
        if part in BESIDE_PEERS:
            heading("Work", "diabcore", "Peer", "Peer's time", "Peer ÷ diabcore", "Note")
        import_module(f"benchmarks.{part}").run()
