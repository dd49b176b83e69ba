import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dbp
from dbp.esm import embedding, weights
from dbp.esm.catalogue import CHECKPOINTS, SMALL
from dbp.esm.encoder import WINDOW, windows
from dbp.esm.store import EmbeddingStore
from dbp.examples import EXAMPLE_FASTA, EXAMPLE_PROFILES
from dbp.prediction.scoring import score
from dbp.protein import Protein
from tests.conftest import DATA, DBP, INPUTS, REFERENCE, TEST_DATA, needs_data, read_tsv, run, run_apart

pytestmark = pytest.mark.usefixtures("language_model")
LACI = dbp.read_proteins(EXAMPLE_FASTA).proteins[0]


@pytest.fixture
def no_bundled_embeddings(monkeypatch, tmp_path):
    monkeypatch.setattr(embedding, "EXAMPLES", EmbeddingStore(tmp_path))


@pytest.fixture
def offline(tmp_path):
    return os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
        "DBP_CACHE": str(tmp_path / "cache"),
        "DBP_WEIGHTS": "",
    }


def cosines(a, b):
    a, b = (np.reshape(values, (len(values), -1)).astype(float) for values in (a, b))
    return np.vecdot(a, b) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_views_equal_those_of_transformers_in_float32(name, no_bundled_embeddings):
    with np.load(TEST_DATA / "float32_views.npz") as reference:
        ours = embedding.embed(reference["sequences"].tolist(), CHECKPOINTS[name])
        assert cosines([one.views for one in ours], reference[name]).min() >= 0.998


def test_no_weight_can_saturate_a_processor_without_vnni():
    import onnx

    tensors = onnx.load_from_string(weights.graph_bytes(SMALL)).graph.initializer
    largest = max(np.abs(onnx.numpy_helper.to_array(t)).max() for t in tensors if t.data_type == onnx.TensorProto.INT8)
    assert 2 * 255 * int(largest) <= 2**15 - 1


def test_repeats_are_flagged_as_unlike_the_training_set_and_a_repressor_is_not():
    proteins = [Protein("collagen", "GPP" * 60), Protein("polyQ", "Q" * 100), LACI]
    assert [prediction.unfamiliar for prediction in score(proteins, dbp.load_model())] == [True, True, False]


def test_the_bundled_embeddings_are_current(monkeypatch, tmp_path):
    bundled = embedding.EXAMPLES.get(SMALL, LACI.sequence)
    monkeypatch.setattr(embedding, "EXAMPLES", EmbeddingStore(tmp_path))
    assert cosines([bundled.views], [embedding.embed([LACI.sequence], SMALL)[0].views])[0] > 0.9995


@given(st.integers(20, 40_000))
def test_windows_cover_every_residue_once(length):
    sequence = (LACI.sequence * 120)[:length]
    pieces = windows(sequence)
    assert "".join(pieces) == sequence
    assert max(map(len, pieces)) <= min(WINDOW, min(map(len, pieces)) + 1)


def test_a_score_depends_neither_on_the_rest_of_the_file_nor_on_a_his_tag():
    proteins, model = dbp.read_proteins(REFERENCE).proteins, dbp.load_model()
    together = score(proteins, model)
    assert [p.log_odds for p in together] == pytest.approx([score([p], model)[0].log_odds for p in proteins], abs=1e-9)
    tagged = replace(proteins[0], sequence=f"MGSSHHHHHHSSGLVPRGSH{proteins[0].sequence}LEHHHHHH")
    (prediction,) = score([tagged], model)
    assert prediction.log_odds == pytest.approx(together[0].log_odds, abs=1e-9)
    assert np.array_equal(prediction.site_logits[20:-8], together[0].site_logits)
    assert "His tag" in prediction.protein.remarks


def test_sites_regions_and_attributes_from_the_command_line(tmp_path):
    fasta = INPUTS / "fasta/nucleotide_one_record.fasta"
    run("predict", fasta, "--sites", tmp_path / "s.tsv", "--regions", tmp_path / "r.gff3", "-o", tmp_path / "o.tsv")
    rows, results = read_tsv(tmp_path / "s.tsv"), dbp.predict(fasta)
    assert [(row["id"], int(row["position"]), row["residue"], float(row["probability"])) for row in rows] == [
        (p.protein.id, position, p.protein.sequence[position - 1], value)
        for p in results.predictions
        for position, value in enumerate(dbp.site_probabilities(p), 1)
    ]
    assert len(rows) == sum(len(protein.sequence) for protein in dbp.read_proteins(fasta).usable)
    version, *features = (line.split("\t") for line in (tmp_path / "r.gff3").read_text().splitlines())
    assert (version, {len(feature) for feature in features}) == (["##gff-version 3"], {9})
    assert {"Q87D16", "P31537"} <= {feature[0] for feature in features}  # the Trp repressor and a homeodomain
    run("explain", fasta, "--id", "P31537", "--chimerax", tmp_path / "a.defattr")
    assert (tmp_path / "a.defattr").read_text().splitlines()[
        -1
    ] == f"\t:60\t{dbp.site_probabilities(results['P31537'])[-1]:.4f}"


def test_a_protein_of_titins_length_is_scored_whole():
    chain = dbp.read_proteins(INPUTS / "pssm/long_10010.fasta").proteins[0].sequence
    (prediction,) = score([Protein("long", (chain * 4)[: 36_000 - 360] + LACI.sequence)], dbp.load_model())
    track = dbp.site_probabilities(prediction)
    assert len(track) == 36_000
    assert track[-360:-300].max() > 0.5


@pytest.mark.parametrize("model", ["default", "accurate"])
def test_the_examples_need_no_network(tmp_path, offline, model):
    run_apart(
        "predict",
        EXAMPLE_FASTA,
        "--pssm",
        EXAMPLE_PROFILES,
        "--model",
        model,
        "-o",
        tmp_path / "o.tsv",
        env=offline,
        check=True,
    )
    rows = {row["id"].split("|")[2]: row for row in read_tsv(tmp_path / "o.tsv")}
    assert [name for name, row in rows.items() if row["prediction"] == "1"] == [
        "LACI_ECOLI",
        "GCN4_YEAST",
        "PAX6_HUMAN",
    ]
    assert max(rows, key=lambda name: float(rows[name]["rna_probability"])) == "RS7_TAKRU"
    assert all(row["paper_probability"] for row in rows.values())


def test_without_a_network_it_says_what_to_do_and_a_folder_serves(tmp_path, offline):
    arguments = ["predict", REFERENCE, "-o", tmp_path / "o.tsv"]
    refused = run_apart(*arguments, env=offline)
    assert (refused.returncode, "--weights" in refused.stderr, "Traceback" in refused.stderr) == (1, True, False)
    (folder := tmp_path / "weights").mkdir()
    with open(weights.weights_file(SMALL), "rb") as whole:
        (folder / "model.safetensors").write_bytes(whole.read(10**6))
    assert "no whole copy" in run_apart(*arguments, "--weights", folder, env=offline).stderr
    shutil.copy(weights.weights_file(SMALL), folder / "model.safetensors")
    assert run_apart(*arguments, "--weights", folder, env=offline).returncode == 0


def test_a_cut_download_is_fetched_again(tmp_path, monkeypatch):
    whole = weights.weights_file(SMALL)
    (tmp_path / "cut").write_bytes(b"cut")
    monkeypatch.delenv("DBP_WEIGHTS", raising=False)
    monkeypatch.setattr(weights, "_download", lambda checkpoint, progress, again: whole if again else tmp_path / "cut")
    assert weights.weights_file(SMALL) == whole
    monkeypatch.setattr(weights, "_download", lambda *_: tmp_path / "cut")
    with pytest.raises(dbp.DbpError, match="checksum"):
        weights.weights_file(SMALL)


def test_a_shared_damaged_or_unwritable_cache_changes_no_result(tmp_path):
    cache = tmp_path / "cache"
    command = [
        *DBP,
        "evaluate",
        REFERENCE,
        "--labels",
        INPUTS / "labels/reference.csv",
        "--features",
        "esm",
        "--cv",
        "loo",
        "--json",
    ]

    def start(folder):
        return subprocess.Popen(command, env=os.environ | {"DBP_CACHE": str(folder)}, stdout=subprocess.PIPE)

    outputs = [process.communicate()[0] for process in [start(cache), start(cache)]]
    files = [path for path in cache.rglob("*") if path.is_file()]
    assert len(files) == 7  # the graph and six embeddings
    for path in files:
        content = path.read_bytes()
        path.write_bytes(content[:3000] + bytes(2000) + content[5000:])
    outputs += [start(folder).communicate()[0] for folder in (cache, files[0] / "under a file")]
    assert outputs[0].startswith(b'{"acc"')
    assert len(set(outputs)) == 1


@needs_data
@pytest.mark.parametrize("model", ["default", "accurate"])
def test_textbook_cases(model):
    """The known errors are those that the model card reports."""
    glycolytic = ("G3P1_ECOLI", "ENO_ECOLI", "TPIS_ECOLI", "PGK_ECOLI")
    wanted = ("LACI_ECOLI", "CRP_ECOLI", *glycolytic)
    proteome = {p.id.split("|")[2]: p for p in dbp.read_proteins(DATA / "ecoli/proteome.fasta.gz").proteins}
    results = dbp.predict(
        dbp.Upload("cases", "".join(f">{name}\n{proteome[name].sequence}\n" for name in wanted).encode()), model=model
    )
    assert not any(prediction.in_training for prediction in results.predictions)
    for name, (start, end), cut in (("LACI_ECOLI", (4, 58), "del 1-62"), ("CRP_ECOLI", (138, 210), "keep 1-137")):
        track, inside = dbp.site_probabilities(results[name]), slice(start - 1, end)
        assert track[inside].mean() > 4 * np.delete(track, inside).mean()
        assert start <= max(results.regions(results[name]), key=lambda region: region.peak).end <= end + 5
        assert results.probability(results.what_if(results[name], cut).variant) < results.probability(results[name])
    assert {name for name in glycolytic if results.regions(results[name])} == {"G3P1_ECOLI", "ENO_ECOLI"}
