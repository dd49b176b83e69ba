import csv
import json
import resource
import signal
import subprocess
import sys
import time

import openpyxl
import pytest

import dbp
from dbp.prediction import streaming
from dbp.prediction.journal import journal_for
from tests.browser import free_port
from tests.conftest import DBP, INPUTS, PROFILES, REFERENCE, random_sequences, read_tsv, run, run_apart, write_fasta

PAPER = ["--model", "paper"]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A file of many batches, and its predictions from an undisturbed run."""
    folder = tmp_path_factory.mktemp("many")
    fasta = write_fasta(folder / "many.fasta", random_sequences(6_000))
    run("predict", fasta, *PAPER, "-o", folder / "whole.tsv")
    return fasta, (folder / "whole.tsv").read_bytes()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_finished_a_batch(folder):
    return any(path.stat().st_size > 20_000 for path in folder.glob(".out.tsv.partial/*.batches"))


def test_every_record_keeps_its_row_and_the_api_agrees(tmp_path):
    fasta, profile = INPUTS / "fasta/nucleotide_one_record.fasta", PROFILES / "Q87D16.pssm"
    result = run("predict", fasta, "--pssm", profile, *PAPER, "-o", tmp_path / "out.tsv")
    rows = {row["id"]: row for row in read_tsv(tmp_path / "out.tsv")}
    assert (result.exit_code, result.stdout) == (0, "")
    assert list(rows) == [protein.id for protein in dbp.read_proteins(fasta).proteins]
    assert list(rows["Q87D16"])[:6] == ["id", "length", "probability", "prediction", "model", "note"]
    assert (rows["dna_chain"]["probability"], rows["dna_chain"]["prediction"]) == ("", "")
    assert "nucleotide" in rows["dna_chain"]["note"]
    assert "sequence descriptors" in rows["P31537"]["note"]
    assert "sequence descriptors" not in rows["Q87D16"]["note"]
    dbp.predict(fasta, profile, "paper").save(tmp_path / "api.tsv")
    assert (tmp_path / "api.tsv").read_bytes() == (tmp_path / "out.tsv").read_bytes()


def test_share_moves_the_odds_and_threshold_the_call():
    even, rare = (dbp.predict(REFERENCE, model="paper", share=share, threshold=0.3).table() for share in (0.5, 0.1))
    odds = even.probability / (1 - even.probability) / 9
    assert rare.probability.tolist() == pytest.approx((odds / (1 + odds)).tolist(), abs=2e-3)
    assert even.prediction.tolist() == (even.probability >= 0.3).tolist()


def test_features_leaves_a_protein_without_a_profile_empty(tmp_path):
    pack = INPUTS / "pssm/packs/one_missing_numbered.zip"
    result = run("features", REFERENCE, "--pssm", pack, "--feature", "pssm-ab", "-o", tmp_path / "out.tsv")
    filled = {row.pop("id"): sum(map(bool, row.values())) for row in read_tsv(tmp_path / "out.tsv")}
    assert (filled.pop("P31537"), set(filled.values())) == (0, {200})
    assert "P31537" in result.stderr


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    fasta = INPUTS / "fasta/ids_formula_like.fasta"
    ids = [protein.id for protein in dbp.read_proteins(fasta).proteins]
    for name in ("out.tsv", "out.csv", "out.xlsx"):
        run("predict", fasta, *PAPER, "-o", tmp_path / name)
    assert [row["id"] for row in read_tsv(tmp_path / "out.tsv")] == ids
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)][:4] == ["'=WT", "'+ctrl", "'@bench2", "'-ctrl"]
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(id, "s") for id in ids]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", INPUTS / "fasta/nucleotide_dna.fasta", *PAPER], "nucleotide"),
        (["predict", "missing.fasta", *PAPER], "does not exist"),
        (["predict", REFERENCE, "--model", "best"], "default, accurate, paper"),
        (["predict", REFERENCE, *PAPER, "--share", "1"], "between 0 and 1"),
        (["predict", REFERENCE, *PAPER, "--sites", "sites.tsv"], "cannot score residues"),
        (["predict", "out.tsv", *PAPER], "overwritten"),
        (["features", REFERENCE, "--feature", "psepssm"], "--pssm"),
        (["features", REFERENCE, "--feature", "nope"], "ge, mcd"),
    ],
)
def test_a_refusal_leaves_the_old_output_whole(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.tsv").write_text("old")
    result = run(*arguments, "-o", "out.tsv")
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.tsv": "old"}


def test_pipes():
    result = run_apart("predict", "-", *PAPER, "-o", "-", input=REFERENCE.read_text())
    assert len(result.stdout.splitlines()) == 7


def test_help_imports_nothing_heavy():
    code = "import sys; from dbp.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in modules
    assert not {"numpy", "scipy", "sklearn", "pandas", "streamlit", "onnxruntime"} & set(modules)


def test_a_killed_run_resumes_to_the_same_output(tmp_path, many):
    fasta, whole = many
    arguments = ["predict", str(fasta), *PAPER, "-o", str(tmp_path / "out.tsv")]
    with subprocess.Popen([*DBP, *arguments]) as process:
        wait_until(lambda: has_finished_a_batch(tmp_path))
        process.kill()
    assert not (tmp_path / "out.tsv").exists()
    assert "Resuming" in run(*arguments).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out.tsv": whole}


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path, many):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2)

    fasta, whole = many
    output = tmp_path / "out.tsv"
    output.write_text("old")
    result = run_apart("predict", fasta, *PAPER, "-o", output, preexec_fn=limit_file_size)
    assert (result.returncode, "Traceback" in result.stderr, output.read_text()) == (1, False, "old")
    assert "Resuming" in run("predict", fasta, *PAPER, "-o", output).stderr
    assert output.read_bytes() == whole


def test_another_jobs_journal_is_not_used(tmp_path, many, monkeypatch):
    fasta, whole = many
    with monkeypatch.context() as patch:
        patch.setattr(streaming, "write_table", lambda *_: sys.exit(1))
        run("predict", REFERENCE, *PAPER, "-o", tmp_path / "out.tsv")
    assert (tmp_path / ".out.tsv.partial").exists()
    assert "Resuming" not in run("predict", fasta, *PAPER, "-o", tmp_path / "out.tsv").stderr
    assert (tmp_path / "out.tsv").read_bytes() == whole


def test_two_runs_cannot_write_one_output(tmp_path):
    with journal_for(tmp_path / "out.tsv", "job"):
        assert "Another dbp run" in run_apart("predict", REFERENCE, *PAPER, "-o", tmp_path / "out.tsv").stderr


def test_a_cluster_gives_the_local_output_though_a_worker_is_killed(tmp_path, many):
    distributed = pytest.importorskip("distributed")
    fasta, whole = many
    port, dask = free_port(), [sys.executable, "-m"]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    scheduler = [*dask, "distributed.cli.dask_scheduler", *local, "--port", str(port)]
    worker = [*dask, "distributed.cli.dask_worker", address, *local, "--nthreads", "1", "--no-nanny"]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in (scheduler, worker, worker)]
    try:
        with distributed.Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        job = subprocess.Popen([*DBP, "predict", fasta, *PAPER, "--scheduler", address, "-o", tmp_path / "out.tsv"])
        processes.append(job)
        wait_until(lambda: has_finished_a_batch(tmp_path) or job.poll() is not None)
        assert job.poll() is None
        processes[1].kill()
        assert job.wait(180) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert (tmp_path / "out.tsv").read_bytes() == whole


def test_explain_adds_up_and_agrees_with_predict():
    facts = json.loads(run("explain", REFERENCE, "--id", "P31537", "--pssm", PROFILES, *PAPER, "--json").stdout)
    results = dbp.predict(REFERENCE, PROFILES, "paper")
    assert facts["probability"] == results.probability(results["P31537"])
    assert sum(kernel["share"] for kernel in facts["kernels"]) + facts["intercept"] == pytest.approx(facts["decision"])
    assert len(facts["kernels"]) == 6
    assert facts["neighbours"][0]["link"] == f"https://www.rcsb.org/structure/{facts['neighbours'][0]['id'][:4]}"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("R2H", "position 2 holds E, not R"),
        ("del 5-900", "between 1 and 60"),
        ("keep 1-5", "too short"),
        ("hello", "not an edit"),
    ],
)
def test_a_wrong_edit_is_refused_by_name(edit, message):
    assert message in run("explain", REFERENCE, "--id", "P31537", *PAPER, "--edit", edit).stderr
