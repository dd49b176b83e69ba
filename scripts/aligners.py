"""MMseqs2 and BLAST runs, with their results kept in the work folder."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from dbp.protein import digest
from scripts.public_data import WORK


def _run(
    commands: Callable[[Path, Path], list[str]], result: str, queries: Iterable[str], targets: Iterable[str] = ()
) -> list[list[str]]:
    """The rows of the file `result` after running `commands` in a folder that holds q.fasta and t.fasta."""
    texts = ["".join(f">{digest(s)}\n{s}\n" for s in sorted(set(sequences))) for sequences in (queries, targets)]
    lines = commands(Path("q.fasta"), Path("t.fasta"))
    kept = WORK / "alignments" / digest("".join(texts + lines))
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            for name, text in zip(("q.fasta", "t.fasta"), texts, strict=True):
                Path(folder, name).write_text(text)
            for line in lines:
                subprocess.run(line.split(), cwd=folder, check=True, stdout=subprocess.DEVNULL)
            Path(folder, result).replace(kept)
    return [line.split("\t") for line in kept.read_text().splitlines()]


def close_pairs(queries: Iterable[str], targets: Iterable[str]) -> list[tuple[str, str]]:
    """Digests of the pairs with 40% identity or more over at least half of either sequence."""
    search = "-s 6.5 -e 1e-3 --max-seqs 2000 --alignment-mode 3 --format-output query,target,fident,qcov,tcov"
    rows = _run(lambda q, t: [f"mmseqs easy-search {q} {t} hits tmp {search}"], "hits", queries, targets)
    return [(q, t) for q, t, identity, *covers in rows if float(identity) >= 0.4 and max(map(float, covers)) >= 0.5]


def clusters(sequences: Iterable[str], identity: float, coverage: float) -> dict[str, str]:
    """From each sequence's digest to that of its cluster's representative."""
    options = f"--min-seq-id {identity} -c {coverage} --cov-mode 1"
    rows = _run(lambda q, _: [f"mmseqs easy-cluster {q} out tmp {options}"], "out_cluster.tsv", sequences)
    return {member: representative for representative, member in rows}


def best_blast_hits(queries: Iterable[str], targets: Iterable[str]) -> dict[str, tuple[str, float]]:
    """From each query's digest to its best target's digest and bit score, for hits with E < 0.01."""
    rows = _run(
        lambda q, t: [
            f"makeblastdb -in {t} -dbtype prot",
            f"blastp -query {q} -db {t} -evalue 0.01 -outfmt 6 -max_hsps 1 -num_threads 2 -mt_mode 1 -out hits",
        ],
        "hits",
        queries,
        targets,
    )
    return {row[0]: (row[1], float(row[11])) for row in sorted(rows, key=lambda row: float(row[11]))}
