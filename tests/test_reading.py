"""Files beyond EXPECTED.tsv: other ways to write them, limits and hostile archives."""

import bz2
import gzip
import io
import lzma
import resource
import sys
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbp import DbpError, Upload, limits, read_labelled, read_proteins
from dbp.errors import LimitError
from dbp.io import fasta, text
from dbp.io.fasta import FastaFile
from tests.conftest import INPUTS, PROFILES, REFERENCE, random_sequences, run_apart

CLEAN = REFERENCE.read_bytes()
SEQUENCES = [protein.sequence for protein in read_proteins(REFERENCE).proteins]


def read(content):
    return read_proteins(Upload("input", content if isinstance(content, bytes) else content.encode()))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@given(
    st.integers(7, 120),
    st.sampled_from(["\n", "\r\n", "\r", " \n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
    st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"a/b.txt": data})]),
    st.sampled_from([str.upper, str.lower]),
)
def test_layout_encoding_and_packing_change_nothing(width, end, encoding, pack, case):
    lines = []
    for number, sequence in enumerate(SEQUENCES):
        lines += [f">p{number} at 4°C", *(case(sequence[at : at + width]) for at in range(0, len(sequence), width))]
    proteins = read(pack(end.join(lines).encode(encoding))).proteins
    assert [(protein.sequence, protein.description) for protein in proteins] == [(s, "at 4°C") for s in SEQUENCES]


@pytest.mark.parametrize("chunk", [130, 257])
def test_a_streamed_file_equals_one_held_in_memory(monkeypatch, chunk):
    whole = read_proteins(INPUTS / "fasta" / "duplicate_record.fasta").proteins
    monkeypatch.setattr(text, "_CHUNK", chunk)
    monkeypatch.setattr(fasta, "_KEPT_RESIDUES", 0)
    streamed = FastaFile(INPUTS / "fasta" / "duplicate_record.fasta", streamed=True)
    assert [(p.id, p.sequence, p.notes) for p in streamed] == [(p.id, p.sequence, p.notes) for p in whole]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("\nExported from Geneious", "is text"),
        (".MKV", "stop codon"),
        ("23VTI", "not a residue"),
        ("\nP12345", "not a residue"),
    ],
)
def test_text_never_becomes_residues(ending, reason):
    first, second = read(f">a\n{SEQUENCES[0]}{ending}\n>b\n{SEQUENCES[1]}").proteins
    assert reason in first.skipped
    assert second.sequence == SEQUENCES[1]


def test_a_cut_download_is_refused_rather_than_half_read():
    packed = gzip.compress("".join(f">p{n}\n{s}\n" for n, s in enumerate(random_sequences(3_000, 400))).encode())
    with pytest.raises(DbpError, match="cut short"):
        read(packed[: len(packed) * 19 // 20])


def test_one_damaged_member_costs_only_itself():
    batch = read(zipped({"bad.gz": gzip.compress(CLEAN)[:60], "good.fa": CLEAN}))
    assert len(batch.usable) == 6
    assert "bad.gz" in batch.notes[0]


def test_nothing_in_an_archive_is_written_or_followed(tmp_path, monkeypatch):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        escaping, link = tarfile.TarInfo("../escaped.fa"), tarfile.TarInfo("link.fa")
        escaping.size, link.type, link.linkname = len(CLEAN), tarfile.SYMTYPE, str(REFERENCE)
        archive.addfile(escaping, io.BytesIO(CLEAN))
        archive.addfile(link)
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    assert len(read(buffer.getvalue()).proteins) == 6
    assert [path.name for path in tmp_path.rglob("*")] == ["inner"]


def nested(depth):
    return gzip.compress(nested(depth - 1)) if depth else CLEAN


OVER_A_LIMIT = {
    "10 MB for one record": lambda: gzip.compress(b">big\n") + gzip.compress(b"M" * 10**7) * 300,
    "limit of 100 MB": lambda: gzip.compress(b">big\n" + b"MK" * 10**6 + b"\n") * 150,
    "limit of 5 levels": lambda: nested(7),
    "limit of 100,000 files": lambda: zipped(dict.fromkeys(map(str, range(100_001)), b"")),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_DATA")
@pytest.mark.parametrize("message", OVER_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, monkeypatch, message):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    (tmp_path / "in").write_bytes(OVER_A_LIMIT[message]())
    result = run_apart(
        *("predict", tmp_path / "in", "--model", "paper", "-o", tmp_path / "out.tsv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 * 10**6,) * 2),
    )
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("limit", ["RECORDS_IN_MEMORY", "RESIDUES_IN_MEMORY", "UPLOAD_BYTES", "PROFILE_ROWS"])
def test_counts_are_limited(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(LimitError, match="limit"):
        read_proteins(Upload("a", CLEAN), PROFILES)


def damaged(content):
    edits = st.lists(
        st.tuples(st.integers(0, len(content)), st.integers(0, 40), st.binary(max_size=6)), min_size=1, max_size=4
    )

    def apply(changes):
        data = content
        for at, length, insert in changes:
            data = data[:at] + insert + data[at + length :]
        return Upload("damaged", data)

    return edits.map(apply)


@given(damaged(CLEAN) | damaged(zipped({"a": CLEAN})) | damaged(gzip.compress(CLEAN, mtime=0)))
def test_a_damaged_fasta_gives_residues_or_a_message(file):
    with suppress(DbpError):
        assert all(protein.sequence.isupper() and protein.sequence.isalpha() for protein in read_proteins(file).usable)


@given(damaged((PROFILES / "Q9ZCH9.pssm").read_bytes()) | damaged((INPUTS / "pssm/packs/plain.tar.gz").read_bytes()))
def test_a_damaged_profile_fits_its_protein_or_gives_a_message(file):
    with suppress(DbpError):
        proteins = read_proteins(REFERENCE, file).proteins
        assert all(p.profile is None or p.profile.shape == (len(p.sequence), 20) for p in proteins)


@given(
    damaged((INPUTS / "labels/extra_columns.csv").read_bytes()) | damaged((INPUTS / "labels/plain.xlsx").read_bytes())
)
def test_a_damaged_table_gives_both_classes_or_a_message(file):
    with suppress(DbpError):
        assert set(read_labelled(REFERENCE, labels=file).labels) == {0, 1}


def test_two_columns_that_could_be_labels_are_never_guessed_between():
    rows = [f"{p.id},{n % 2},{int(n < 3)}" for n, p in enumerate(read_proteins(REFERENCE).proteins)]
    table = Upload("t.csv", "\n".join(["id,DNA binding,RNA binding", *rows]).encode())
    with pytest.raises(DbpError, match="--label-column"):
        read_labelled(REFERENCE, labels=table)
    labelled = read_labelled(REFERENCE, labels=table, label_column="rna binding")
    assert {p.sequence for p, label in zip(labelled.proteins, labelled.labels, strict=True) if label} == set(
        SEQUENCES[:3]
    )


def test_an_id_that_two_proteins_share_labels_neither():
    labelled = read_labelled(INPUTS / "fasta/duplicate_id.fasta", labels=INPUTS / "labels/reference.csv")
    assert not any(protein.id.startswith("Q87D16") for protein in labelled.proteins)
    assert any("several different proteins" in note for note in labelled.notes)


TWENTY = random_sequences(20)
TRUTH = {sequence: int(n % 3 == 0) for n, sequence in enumerate(TWENTY)}
SHUFFLED = [7 * n % 20 for n in range(20)]


def labels_read(header=None, table=None, **options):
    fasta = [Upload("f", "".join(f">{header(n)}\n{s}\n" for n, s in enumerate(TWENTY)).encode())] if header else []
    labelled = read_labelled(
        fasta, labels=table and Upload("t", table if isinstance(table, bytes) else "\n".join(table).encode()), **options
    )
    return {protein.sequence: label for protein, label in zip(labelled.proteins, labelled.labels, strict=True)}


def test_row_numbers_are_not_taken_for_numeric_ids():
    rows = [f"{row},{n},{TRUTH[TWENTY[n]]}" for row, n in enumerate(SHUFFLED)]
    assert labels_read(str, [",id,label", *rows]) == TRUTH
    with pytest.raises(DbpError, match="could be the ids"):
        labels_read(str, rows)


def test_header_fields_are_not_guessed_between():
    def with_strand(n):
        return f"g{n}|{'+-'[n % 2]}|{TRUTH[TWENTY[n]]}"

    with pytest.raises(DbpError, match="--label-column 2 or 3"):
        labels_read(with_strand)
    assert labels_read(with_strand, label_column="3") == TRUTH
    assert labels_read(lambda n: f"g{n} class={n % 2} label={TRUTH[TWENTY[n]]}") == TRUTH
    assert labels_read(lambda n: f"g{n}|{TRUTH[TWENTY[n]]} {'class: II' * (n == 4)}") == TRUTH


def test_a_stray_quote_or_a_second_file_loses_no_row():
    rows = [f"{s}\t{label}\t" + '"putative' * (n == 12) for n, (s, label) in enumerate(TRUTH.items())]
    header = "sequence\tlabel\tnote"
    assert labels_read(table=[header, *rows]) == TRUTH
    assert (
        labels_read(table=zipped({"a": "\n".join([header, *rows[:9]]), "b": "\n".join([header, *rows[9:]])})) == TRUTH
    )


def test_a_dash_is_not_a_negative_and_an_isoform_is_not_its_sibling():
    rows = [f"g{n}.1,{TRUTH[s]}" for n, s in enumerate(TWENTY)]
    with pytest.raises(DbpError, match="not clear"):
        labels_read(lambda n: f"g{n}.1", ["g0.1,-", *rows[1:]])
    assert labels_read(lambda n: f"g{n}.1", ["g0.2,0", *rows]) == TRUTH
    assert labels_read(lambda n: f"G{n}", [row.lower() for row in rows]) == TRUTH


def test_a_damaged_header_costs_no_other_record():
    a, b = SEQUENCES[:2]
    for content in (f'>a\n{a}\n">b kinase, putative"\n{b}', f">a\n{a}-->b\n{b}"):
        assert [(p.id, p.sequence) for p in read(content).usable] == [("a", a), ("b", b)]
    assert "'lacI' is text" in read(f">a\n{a}\nlacI\n{b}\n>c\n{b}").proteins[0].skipped
