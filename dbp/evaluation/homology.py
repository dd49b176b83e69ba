"""Finding relatives with HMMER's phmmer, and the families and baseline that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import get_ident
from typing import Any

import numpy as np
from pyhmmer import easel, plan7
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfTransformer

from dbp.parallel import thread_map
from dbp.progress import Progress, silent
from dbp.protein import ascii_codes, letter_table, without_his_tag

FAMILY_IDENTITY = 0.3
_E_VALUE = 0.01
_COMPARED_IN_FULL = 400_000**2  # query residues times target residues
_CANDIDATES = 30
_LONGEST = 1_000  # alignment memory grows with the product of two lengths, so longer proteins go in pieces

_CLASS_OF = letter_table(["AST", "C", "DN", "EQ", "FY", "G", "H", "IV", "KR", "LM", "P", "W"])
_SEEDS = ((0, 1, 2, 3, 4, 5), (0, 1, 3, 4, 7, 8), (0, 2, 3, 5, 6, 9))


@dataclass(frozen=True)
class Hits:
    """One entry for each pair with E < 0.01."""

    queries: np.ndarray
    targets: np.ndarray
    bits: np.ndarray
    related: np.ndarray  # 30% identity or more, in alignments that cover half of the shorter sequence


def find_hits(queries: Sequence[str], targets: Sequence[str], progress: Progress = silent) -> Hits:
    (query_of, query_pieces), (target_of, target_pieces) = _pieces(queries), _pieces(targets)
    alphabet: Any = easel.Alphabet.amino()

    def digital(index: int, piece: str) -> easel.DigitalSequence:
        return easel.TextSequence(name=str(index), sequence=piece).digitize(alphabet)

    database = [digital(index, piece) for index, piece in enumerate(target_pieces)]
    in_full = sum(map(len, queries)) * sum(map(len, targets)) <= _COMPARED_IN_FULL
    candidates = None if in_full else _candidates(query_pieces, target_pieces)

    # A pipeline is freed only by the cycle collector, which does not see its megabytes, so each thread keeps to one.
    @cache
    def pipeline_of(thread: int) -> plan7.Pipeline:
        return plan7.Pipeline(alphabet, E=_E_VALUE, Z=len(targets), seed=1)

    def search(indices: np.ndarray) -> list[tuple[int, int, float, bool]]:
        pipeline = pipeline_of(get_ident())
        builder = plan7.Builder(alphabet, seed=1, EmN=50, EvN=50, EfN=30)  # a lighter calibration of each query
        rows = []
        for index in indices:
            chosen = database if candidates is None else [database[i] for i in candidates[index]]
            block = easel.DigitalSequenceBlock(alphabet, chosen)
            for hit in pipeline.search_seq(digital(index, query_pieces[index]), block, builder).reported:
                target = int(hit.name)
                shorter = min(len(query_pieces[index]), len(target_pieces[target]))
                rows.append((query_of[index], target_of[target], hit.score, _is_related(hit, shorter)))
            pipeline.clear()
        return rows

    chunks = np.array_split(np.arange(len(query_pieces)), len(query_pieces) // 16 + 1)
    found: list[tuple[int, int, float, bool]] = []
    for done, rows in enumerate(thread_map(search, chunks), 1):
        found += rows
        progress("Looking for relatives", done, len(chunks))
    # A repetitive sequence may not find even its own copy.
    copy_of = {sequence: index for index, sequence in enumerate(targets)}
    found += [(index, copy_of[s], 2.0 * len(s), True) for index, s in enumerate(queries) if s in copy_of]
    table = np.array(found).reshape(-1, 4)
    return Hits(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2], table[:, 3] > 0)


def _pieces(sequences: Sequence[str]) -> tuple[list[int], list[str]]:
    owners, pieces = [], []
    for index, tagged in enumerate(sequences):
        sequence = tagged[without_his_tag(tagged)]  # a shared tag is no kinship
        size = -(-len(sequence) // -(-len(sequence) // _LONGEST))
        for start in range(0, len(sequence), size):
            owners.append(index)
            pieces.append(sequence[start : start + size])
    return owners, pieces


def _is_related(hit: plan7.Hit, shorter: int) -> bool:
    same = columns = 0
    query_covered: set[int] = set()
    target_covered: set[int] = set()
    for domain in hit.domains:
        if domain.i_evalue < _E_VALUE:
            alignment = domain.alignment
            same += sum(map(str.isalpha, alignment.identity_sequence))
            columns += len(alignment.identity_sequence)
            query_covered.update(range(alignment.hmm_from, alignment.hmm_to + 1))
            target_covered.update(range(alignment.target_from, alignment.target_to + 1))
    return same >= FAMILY_IDENTITY * columns and 2 * min(len(query_covered), len(target_covered)) >= shorter


def _candidates(queries: list[str], targets: list[str]) -> np.ndarray:
    """For each query, the targets that share most spaced words of a 12-letter alphabet with it."""
    words = TfidfTransformer().fit_transform(_word_table(queries + targets)).astype(np.float32)
    by_word, keep = words[len(queries) :].T.tocsr(), min(_CANDIDATES, len(targets))
    starts = range(0, len(queries), 500)
    cosines = ((words[start : min(start + 500, len(queries))] @ by_word).toarray() for start in starts)
    return np.concatenate([np.argpartition(-block, keep - 1, axis=1)[:, :keep].copy() for block in cosines])


def _word_table(sequences: list[str]) -> sparse.csr_matrix:
    rows = []
    for sequence in sequences:
        classes = _CLASS_OF[ascii_codes(sequence)]
        count = max(len(classes) - 9, 0)
        words = [
            sum(classes[shift : shift + count] * 13**place for place, shift in enumerate(seed)) + number * 13**6
            for number, seed in enumerate(_SEEDS)
        ]
        rows.append(np.unique(np.concatenate(words)).astype(np.int32))
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(_SEEDS) * 13**6))


def families(hits: Hits, count: int) -> np.ndarray:
    """A number for each protein of a set searched against itself. Relatives of relatives share it too."""
    pairs = hits.queries[hits.related], hits.targets[hits.related]
    return connected_components(sparse.coo_matrix((np.ones(len(pairs[0])), pairs), (count, count)), directed=False)[1]


def best_hit_scores(hits: Hits, target_labels: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
    """Copying the best allowed hit's label, as a score: its bits, signed by its label. No hit is called negative."""
    scores = np.full(count, -1.0)
    order = np.flatnonzero(allowed)
    order = order[np.argsort(hits.bits[order], kind="stable")]
    scores[hits.queries[order]] = np.where(target_labels[hits.targets[order]], 1, -1) * hits.bits[order]
    return scores
