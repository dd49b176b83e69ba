"""Making profiles with the real psiblast."""

import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from dbp.errors import DbpError
from dbp.io.atomic import replacing, write_bytes
from dbp.io.fasta import FastaFile
from dbp.io.pssm import Profiles
from dbp.io.reading import Sources, read_proteins
from dbp.io.unpack import Upload
from dbp.parallel import thread_map
from dbp.progress import Progress, silent
from dbp.protein import Protein, digest

ROUNDS, E_VALUE = 3, 0.001


@dataclass
class ProfileRun:
    made: int = 0
    kept: int = 0  # from an earlier run
    without_hits: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def make_profiles(
    fasta: Sources, database: str | Path, folder: str | Path, jobs: int | None = None, progress: Progress = silent
) -> ProfileRun:
    """One .pssm file for each protein with a hit. `database` is a BLAST database's name, or a FASTA file."""
    if not all(map(shutil.which, ("psiblast", "makeblastdb", "blastdbcmd"))):
        raise DbpError(
            "psiblast is not installed. On Debian or Ubuntu: sudo apt install ncbi-blast+. On macOS: brew install"
            " blast."
        )
    batch, folder = read_proteins(fasta), Path(folder).resolve()
    state = folder / ".dbp"
    state.mkdir(parents=True, exist_ok=True)
    with FileLock(state / "lock"):
        place, name = _database(Path(database), state)
        description = _blast(place, "blastdbcmd", "-db", name, "-dbtype", "prot", "-info")
        searched = state / digest(description)  # a mark for each protein that was searched against this database
        searched.mkdir(exist_ok=True)

        def run(protein: Protein) -> str:
            target = folder / f"{re.sub(r'[^A-Za-z0-9_]+', '_', protein.id)[:60]}-{digest(protein.sequence)[:8]}.pssm"
            mark = searched / target.name
            if mark.exists() and json.loads(mark.read_bytes()) == (target.stat().st_size if target.exists() else 0):
                return "kept" if target.exists() else "no hits"
            try:
                profile = _profile(protein, place, name)
            except DbpError as error:
                return f"{protein.id}: {error}"
            if profile:
                write_bytes(target, profile)
            else:
                target.unlink(missing_ok=True)
            write_bytes(mark, json.dumps(len(profile)).encode())
            return "made" if profile else "no hits"

        result, proteins = ProfileRun(notes=batch.all_notes()), batch.usable
        for done, (protein, outcome) in enumerate(zip(proteins, thread_map(run, proteins, jobs), strict=True), 1):
            result.made += outcome == "made"
            result.kept += outcome == "kept"
            result.without_hits += [protein.id] * (outcome == "no hits")
            result.failed += [outcome] * (outcome not in ("made", "kept", "no hits"))
            progress("Running psiblast", done, len(proteins))
        return result


def _blast(folder: Path, *command: str, stdin: str = "") -> str:
    """Run in the database's folder, since BLAST splits a path at its spaces."""
    finished = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        raise DbpError(f"{command[0]} failed: {' '.join(finished.stderr.split())[:300]}")
    return finished.stdout


def _database(database: Path, state: Path) -> tuple[Path, str]:
    """The folder and name of a BLAST database, which is built once if `database` is a FASTA file."""
    indexed = any(Path(f"{database}.{ending}").exists() for ending in ("pin", "pal"))
    if indexed or not database.is_file():
        try:  # a bare name may also be found through BLASTDB
            _blast(database.parent, "blastdbcmd", "-db", database.name, "-dbtype", "prot", "-info")
        except (DbpError, OSError) as error:
            raise DbpError(
                f"{database} is neither a protein BLAST database nor a FASTA file. Check the path."
            ) from error
        return database.parent, database.name
    records = FastaFile(database, streamed=True)
    built = state / f"database-{records.digest[:16]}"
    if not built.exists():
        with tempfile.TemporaryDirectory(dir=state) as draft:
            place = Path(draft, "database")
            place.mkdir()
            with replacing(place / "proteins") as file:
                file.writelines(f">{n}\n{p.sequence}\n".encode() for n, p in enumerate(records) if not p.skipped)
            _blast(place, "makeblastdb", "-in", "proteins", "-dbtype", "prot", "-title", built.name)
            (place / "proteins").unlink()
            place.rename(built)
    return built, "proteins"


def _profile(protein: Protein, place: Path, database: str) -> bytes:
    """Empty if there is no hit: psiblast then writes nothing, and still exits with 0."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "profile")
        options = (
            "-num_iterations",
            str(ROUNDS),
            "-evalue",
            str(E_VALUE),
            "-inclusion_ethresh",
            str(E_VALUE),
            "-outfmt",
            "6",
        )
        _blast(
            place,
            "psiblast",
            "-db",
            database,
            *options,
            "-out_ascii_pssm",
            str(path),
            stdin=f">query\n{protein.sequence}\n",
        )
        content = path.read_bytes() if path.exists() else b""
    if content and Profiles([Upload("its output", content)]).attach(protein).profile is None:
        raise DbpError("psiblast's output does not match the sequence.")
    return content
