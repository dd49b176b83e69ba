import io
import json
import pickle
import shlex
import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from sklearn.svm import SVC

import dbp
from dbp import limits
from dbp.dataset import bundled_dataset
from dbp.evaluation import homology, search
from dbp.evaluation.folds import make_folds
from dbp.evaluation.study import prepare
from dbp.model_file import VERSION
from dbp.protein import AMINO_ACIDS
from dbp.recipe import Recipe
from tests.conftest import (
    DATA,
    INPUTS,
    PROFILES,
    REFERENCE,
    TEST_DATA,
    needs_data,
    random_sequences,
    read_tsv,
    run,
    run_apart,
    write_fasta,
)
from tests.test_reading import damaged

SAVED = TEST_DATA / "models" / "version1.npz"


def mutated(sequence, share, seed):
    rng = np.random.default_rng(seed)
    return "".join(rng.choice(list(AMINO_ACIDS)) if rng.random() < share else letter for letter in sequence)


def labelled(folder, positives, negatives):
    return dbp.read_labelled(
        positive=write_fasta(folder / "p.fa", positives, "p"), negative=write_fasta(folder / "n.fa", negatives, "n")
    )


@pytest.fixture
def families(tmp_path):
    """Forty families of three, whose labels mean nothing."""
    members = [
        mutated(ancestor, 0.12, 3 * n + k) for n, ancestor in enumerate(random_sequences(40, 150)) for k in range(3)
    ]
    return labelled(tmp_path, members[:60], members[60:])


def test_family_folds_remove_the_leak_that_random_folds_show(families):
    study = dbp.evaluate(families)
    assert study.plan.folds == "family"
    assert len(set(study.scores["main"].groups)) == 40
    assert study.metrics.acc < 0.7 < 0.85 < study.scores["random"].metrics.acc
    assert study.scores["best_hit"].metrics.sn < 0.1
    assert dbp.evaluate(families, cv="loo", relatives=True).scores["best_hit"].metrics.acc == 1


def test_the_word_filter_for_large_sets_finds_the_same_families(families, monkeypatch):
    monkeypatch.setattr(homology, "_COMPARED_IN_FULL", 0)
    monkeypatch.setattr(homology, "_CANDIDATES", 5)
    assert len(set(prepare(families, Recipe(("ge",))).dataset.families)) == 40


def test_the_audit_finds_shortcuts(tmp_path):
    tagged = [f"MGSSHHHHHHSSGLVPRGSH{sequence}" for sequence in random_sequences(20, 200)]
    findings = prepare(labelled(tmp_path, tagged, random_sequences(20, 80, seed=1)), Recipe(("ge",))).findings
    assert {finding.check for finding in findings if finding.warning} == {"Length shortcut", "His-tag shortcut"}


@needs_data
def test_the_audit_finds_pdb186_in_pdb1075():
    train, test = (
        dbp.read_labelled(positive=DATA / n / "positive.fasta", negative=DATA / n / "negative.fasta")
        for n in ("pdb1075", "pdb186")
    )
    findings = {f.check: f.result for f in prepare(train, Recipe(("ge",)), relatives=False, test=test).findings}
    assert findings["Overlap"].startswith("75 of the 186")


def test_a_saved_model_gives_the_same_scores_and_the_report_repeats_it(tmp_path, two_classes):
    model, report, unseen = (
        tmp_path / "m.npz",
        tmp_path / "r.html",
        write_fasta(tmp_path / "new.fa", random_sequences(5, seed=9, rich_in="KRKRKR")),
    )
    arguments = list(map(str, ["train", *two_classes, "--soften", "--report", report, "-o", model]))
    assert run_apart(*arguments).returncode == 0
    in_memory = dbp.train(dbp.read_labelled(positive=two_classes[1], negative=two_classes[3]), soften=True).model
    run("predict", unseen, "--model", model, "-o", tmp_path / "out.tsv")
    probabilities = [float(row["probability"]) for row in read_tsv(tmp_path / "out.tsv")]
    assert probabilities == dbp.predict(unseen, model=in_memory).table().probability.tolist()
    assert min(probabilities) > 0.5
    html = report.read_text()
    assert shlex.join(["dbp", *arguments]) in html
    assert "<script src=" not in html


def test_the_stored_model_is_an_ordinary_svm_on_its_kernel(two_classes):
    proteins = dbp.read_labelled(positive=two_classes[1], negative=two_classes[3])
    model = dbp.train(proteins, folds="random").model
    stack, rows = prepare(proteins, model.recipe, relatives=False).dataset.stack(model.recipe), np.arange(60)
    kernel = stack.combine(model.heads["main"].machine.weights, rows, rows)
    expected = SVC(C=2, kernel="precomputed").fit(kernel, proteins.labels).decision_function(kernel)
    results = dbp.predict([two_classes[1], two_classes[3]], model=model)
    assert [results[p.id].decision for p in proteins.proteins] == pytest.approx(expected, abs=2e-3)
    assert [results[p.id].neighbours[0] for p in proteins.proteins] == rows.tolist()
    assert np.array([results[p.id].place for p in proteins.proteins]) == pytest.approx(
        model.heads["main"].places, abs=1e-3
    )


def test_ids_stay_text_in_the_report(tmp_path, two_classes):
    with open(two_classes[1], "a") as file:
        file.write(f"></script><img/src=x>\n{random_sequences(1, seed=5, rich_in='DEDEDE')[0]}\n")
    assert "<img" in run("evaluate", *two_classes, "--report", tmp_path / "r.html").stdout  # as the most suspect label
    assert "&lt;img/src=x&gt;" in (html := (tmp_path / "r.html").read_text())
    assert "<img/src=x>" not in html


def test_the_order_of_records_and_rows_changes_nothing(tmp_path):
    sequences = random_sequences(30, rich_in="K") + random_sequences(30, seed=1, rich_in="E")
    outputs = set()
    for order in (range(60), np.random.default_rng(0).permutation(60)):
        (tmp_path / "a.fa").write_text("".join(f">p{n}\n{sequences[n]}\n" for n in order))
        (tmp_path / "a.csv").write_text("id,label\n" + "".join(f"p{n},{int(n < 30)}\n" for n in order[::-1]))
        outputs.add(run("evaluate", tmp_path / "a.fa", "--labels", tmp_path / "a.csv", "--json").stdout)
    assert [json.loads(output)["n"] for output in outputs] == [60]


def test_the_search_never_sees_the_fold_that_scores_it():
    whole = bundled_dataset("PDB186")
    data = whole.subset(whole.sample(60, whole.labels))
    folds, recipe = make_folds(data, 3), Recipe(("nmbac", "psepssm"))
    flipped = data.relabelled(np.where(folds == 0, 1 - data.labels, data.labels))
    first, second = (search.nested_search(dataset, recipe, folds).fold_recipes for dataset in (data, flipped))
    assert first[0] == second[0]
    assert first[1:] != second[1:]


def test_tuning_on_shuffled_labels_gives_chance(tmp_path):
    noise = labelled(tmp_path, random_sequences(40), random_sequences(120, seed=1))
    study = dbp.evaluate(noise, cv=3, features="ge,nmbac", tune=True, folds="random")
    low, high = study.summary()["intervals"]["auc"]
    assert study.recipe.balanced
    assert low < 0.5 < high


def test_too_few_and_too_many_proteins(tmp_path, monkeypatch):
    six = [REFERENCE, "--labels", INPUTS / "labels/reference.csv"]
    assert "use 3 folds" in run("evaluate", *six).stderr.lower()
    assert "so 3 were used" in run("train", *six, "-o", tmp_path / "m.npz").stderr
    monkeypatch.setattr(limits, "TRAINING_PROTEINS", 5)
    assert "limit of 5" in run("train", *six, "-o", tmp_path / "m.npz").stderr


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_model_of_each_format_version_keeps_its_scores(version, language_model):
    saved = TEST_DATA / "models" / f"version{version}.npz"
    for pssm, expected in zip((PROFILES, ()), json.loads(saved.with_suffix(".json").read_text()), strict=True):
        assert dbp.predict(INPUTS / "fasta/residue_X.fasta", pssm, saved).table().probability.tolist() == pytest.approx(
            expected, abs=0.01
        )


def altered(header_changes=None, **arrays):
    with np.load(SAVED) as stored:
        header = json.loads(stored["header"].tobytes()) | (header_changes or {})
        np.savez(
            buffer := io.BytesIO(),
            **{**stored, "header": np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays},
        )
    return buffer.getvalue()


def test_damaged_foreign_and_newer_models_are_refused_and_run_no_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    assert dbp.load_model(dbp.Upload("m", altered())).heads.keys() == {"main", "sequence"}
    with pytest.raises(dbp.DbpError, match="newer dbp"):
        dbp.load_model(dbp.Upload("m", altered({"version": VERSION + 1})))
    for content in (
        b"",
        SAVED.read_bytes()[:5_000],
        pickle.dumps(Payload()),
        altered(ids=np.array([Payload()] * 6)),
        altered({"format": "other"}),
        altered(**{"main.coefficients": np.zeros(5)}),
        altered(**{"main.coefficients": np.full(6, np.nan)}),
    ):
        with pytest.raises(dbp.DbpError, match="not a dbp model, or is damaged"):
            dbp.load_model(dbp.Upload("m", content))
    assert not (tmp_path / "ran").exists()


@given(damaged(SAVED.read_bytes()))
def test_a_damaged_model_is_whole_or_refused(file):
    with suppress(dbp.DbpError):
        assert all(map(np.array_equal, dbp.load_model(file).codes, dbp.load_model(SAVED).codes))


@pytest.mark.skipif(not shutil.which("psiblast"), reason="needs psiblast")
def test_profiles_from_the_real_psiblast(tmp_path):
    database, folder = tmp_path / "my proteins.fasta", tmp_path / "the profiles"
    database.write_text(REFERENCE.read_text() + (INPUTS / "pssm/long_10010.fasta").read_text())
    queries = tmp_path / "queries.fasta"
    queries.write_text(
        (INPUTS / "fasta/header_slash.fasta").read_text() + (INPUTS / "pssm/self_hit_only.fasta").read_text()
    )
    first = run("pssm", queries, "--database", database, "-o", folder)
    assert "6 profiles made" in first.stderr
    assert "no hits in the database" in first.stderr
    batch = dbp.read_proteins(queries, folder)
    assert ([protein.profile is not None for protein in batch.proteins], batch.notes) == ([True] * 6 + [False], [])
    next(folder.glob("*.pssm")).write_text("cut")
    assert "1 profiles made and 5 already there" in run("pssm", queries, "--database", database, "-o", folder).stderr


def test_without_psiblast_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install ncbi-blast+" in run("pssm", REFERENCE, "--database", REFERENCE, "-o", tmp_path).stderr
