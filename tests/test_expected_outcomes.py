"""Every row of inputs/EXPECTED.tsv."""

import numpy as np
import pytest

from dbp import DbpError, read_labelled, read_proteins
from dbp.io.pssm import Profiles
from tests.conftest import INPUTS, REFERENCE, expected_rows


def names_all(words, messages):
    text = " ".join(messages).lower()
    return all(word.lower() in text for word in words)


def assert_refused(words, read):
    with pytest.raises(DbpError) as refusal:
        read()
    assert names_all(words, [str(refusal.value)]), refusal.value


@pytest.mark.parametrize(("file", "reference", "outcome", "words"), expected_rows("fasta/"))
def test_fasta(file, reference, outcome, words):
    if outcome == "refuse":
        return assert_refused(words, lambda: read_proteins(file))
    batch, clean = read_proteins(file), [protein.sequence for protein in read_proteins(reference).proteins]
    sequences = [protein.sequence for protein in batch.usable]
    assert len({protein.id for protein in batch.proteins}) == len(batch.proteins)
    assert names_all(words, batch.all_notes()), batch.all_notes()
    if outcome == "same" or file.name == "cat_without_newline.fasta":  # which may be split correctly instead
        assert sequences == clean
        assert batch.usable == batch.proteins
    elif outcome == "note":
        assert batch.usable == batch.proteins
        assert len(sequences) >= 6
        assert len(set(clean) - set(sequences)) <= 1
    else:
        assert [protein.id for protein in batch.proteins if protein.skipped] == words[:1]
        assert sequences == [sequence for sequence in clean if sequence in sequences]
        assert len(sequences) == len(batch.proteins) - 1 >= 5


@pytest.mark.parametrize(("file", "reference", "outcome", "words"), expected_rows("pssm/"))
def test_pssm(file, reference, outcome, words):
    if file.suffix == ".fasta":
        assert len(read_proteins(file).usable) == 1
        return None
    own_query = INPUTS / "pssm" / f"{file.name.split('.')[0]}.fasta"
    fasta = own_query if own_query.exists() else REFERENCE
    if outcome == "refuse":
        return assert_refused(words, lambda: read_proteins(fasta, file))
    batch = read_proteins(fasta, file)
    assert names_all(words, batch.all_notes()), batch.all_notes()
    paired = {protein.id: protein.profile for protein in batch.proteins if protein.profile is not None}
    clean = {
        protein.id: protein.profile
        for protein in read_proteins(fasta, reference).proteins
        if protein.profile is not None
    }
    if outcome == "same":
        assert clean
        assert paired.keys() == clean.keys()
        assert all(np.array_equal(paired[id], clean[id]) for id in clean)
    elif outcome == "skip":
        assert words[0] not in paired
        assert all(np.array_equal(paired[id], clean[id]) for id in paired)
        assert len(paired) == {"multi_query_last_only.pssm": 1}.get(file.name, len(clean) - 1)
    elif file.parent.name == "wrong_protein":
        assert list(paired) == ["Q87D16"]
    else:
        assert len(paired) == max(len(clean), 1)


def test_scores_are_read_as_written():
    (profile,) = Profiles([INPUTS / "pssm" / "fused_negatives_2.2.28.pssm"])
    assert profile.scores[58].tolist() == [
        -6,
        -8,
        -7,
        -12,
        -15,
        -5,
        -9,
        -10,
        -6,
        -1,
        7,
        -8,
        1,
        -3,
        -7,
        -8,
        -7,
        -6,
        -7,
        -2,
    ]


def read_labels(file, **options):
    if file.is_dir():
        return read_labelled(positive=file / "set_P.txt", negative=file / "set_N.txt")
    return (
        read_labelled(file, **options) if file.suffix == ".fasta" else read_labelled(REFERENCE, labels=file, **options)
    )


def by_sequence(labelled):
    return {protein.sequence: label for protein, label in zip(labelled.proteins, labelled.labels, strict=True)}


CLEAN_LABELS = dict(
    zip((protein.sequence for protein in read_proteins(REFERENCE).proteins), [1, 1, 1, 0, 0, 0], strict=True)
)


@pytest.mark.parametrize(("file", "reference", "outcome", "words"), expected_rows("labels/"))
def test_labels(file, reference, outcome, words):
    if outcome == "refuse":
        return assert_refused(words, lambda: read_labels(file))
    labelled = read_labels(file)
    assert names_all(words, labelled.notes), labelled.notes
    assert by_sequence(labelled).items() <= CLEAN_LABELS.items()
    assert len(labelled.proteins) == (5 if outcome == "skip" else 6)
    assert bool(labelled.notes) == (outcome != "same")


@pytest.mark.parametrize(
    ("name", "positive"),
    [("one_two.csv", "1"), ("unknown_words.csv", "groupA"), ("three_classes.csv", "1"), ("header_pipe_1_2.fasta", "1")],
)
def test_naming_the_positive_class_settles_it(name, positive):
    assert by_sequence(read_labels(INPUTS / "labels" / name, positive_label=positive)) == CLEAN_LABELS


@pytest.mark.parametrize("name", ["with_sequences.csv", "sequence_label_only.csv"])
def test_a_table_with_sequences_needs_no_fasta(name):
    assert by_sequence(read_labelled(labels=INPUTS / "labels" / name)) == CLEAN_LABELS


@pytest.mark.parametrize("name", ["header_uniprot.fasta", "header_ncbi_gi.fasta", "reference.fasta"])
def test_ordinary_headers_are_not_labels(name):
    assert_refused(["no labels"], lambda: read_labelled(INPUTS / "fasta" / name))


@pytest.mark.parametrize("name", ["header_uniprot.fasta", "header_ncbi_gi.fasta"])
def test_bare_accessions_join_long_headers(name):
    assert (
        by_sequence(read_labelled(INPUTS / "fasta" / name, labels=INPUTS / "labels" / "reference.csv")) == CLEAN_LABELS
    )


@pytest.mark.parametrize(
    ("name", "text"), [("utf8_description.fasta", "ΔN 蛋白"), ("cp1252_description.fasta", "purified at 4°C, 5 µM")]
)
def test_descriptions_survive(name, text):
    assert read_proteins(INPUTS / "fasta" / name).proteins[0].description == text
