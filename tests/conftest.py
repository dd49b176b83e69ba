import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

from dbp.cli import main
from dbp.protein import AMINO_ACIDS

ROOT = Path(__file__).resolve().parent.parent
TEST_DATA = ROOT / "tests" / "data"
INPUTS = TEST_DATA / "inputs"
REFERENCE = INPUTS / "fasta" / "reference.fasta"
PROFILES = INPUTS / "pssm" / "reference_set"
DATA = Path(os.environ.get("DBP_DATA", ROOT.parent / "shared" / "data"))
DBP = [sys.executable, "-m", "dbp"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data sets: set DBP_DATA")

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["DBP_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PYTHONPATH"] = str(ROOT)


@pytest.fixture(scope="session")
def language_model(private_cache):
    """Skips where the weights can be neither found nor downloaded, except in CI."""
    import dbp

    try:
        dbp.download()
    except dbp.DbpError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def run(*arguments):
    """A command in this process. A fault other than a refusal is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_apart(*arguments, **options):
    return subprocess.run([*DBP, *map(str, arguments)], capture_output=True, text=True, **options)


def read_tsv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def expected_rows(folder):
    lines = [line.split("\t") for line in (INPUTS / "EXPECTED.tsv").read_text("utf-8").splitlines()[1:]]
    return [
        pytest.param(INPUTS / file, INPUTS / reference, outcome, [w for w in words.split(" + ") if w], id=file)
        for file, reference, outcome, words, _ in lines
        if file.startswith(folder)
    ]


def random_sequences(count, length=80, seed=0, rich_in=""):
    rng, letters = np.random.default_rng(seed), list(AMINO_ACIDS + rich_in)
    return ["".join(rng.choice(letters, length + rng.integers(20))) for _ in range(count)]


def write_fasta(path, sequences, prefix="p"):
    path.write_text("".join(f">{prefix}{n}\n{sequence}\n" for n, sequence in enumerate(sequences)))
    return path


@pytest.fixture
def two_classes(tmp_path):
    """Files of basic and of acidic proteins, as options for train and evaluate."""
    positive = write_fasta(tmp_path / "yes.fasta", random_sequences(30, seed=1, rich_in="KRKR"), "yes")
    negative = write_fasta(tmp_path / "no.fasta", random_sequences(30, seed=2, rich_in="DEDE"), "no")
    return ["--positive", positive, "--negative", negative]


def pdb_options(name):
    folder = DATA / name
    return [
        "--positive",
        folder / "positive.fasta",
        "--negative",
        folder / "negative.fasta",
        "--pssm",
        folder / "pssm.tar.gz",
    ]
