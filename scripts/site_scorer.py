"""Trains the binding-site scorers on Train_573."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from dbp.esm.catalogue import Checkpoint
from dbp.esm.encoder import load_encoder, windows
from dbp.esm.sites import SiteScorer, context
from dbp.paths import ASSETS
from dbp.protein import digest, without_his_tag
from scripts import corpus, public_data

HIDDEN, EPOCHS, NETWORKS = 64, 4, 3
Window = tuple[list[np.ndarray], np.ndarray]  # the states of two layers, and a mark for each residue


def build(checkpoint: Checkpoint) -> None:
    encoder, pieces, marks, families = load_encoder(checkpoint), [], [], []
    for protein, bound in public_data.binding_sites("train_573"):
        if digest(protein.sequence) not in corpus.relatives_of_tests():
            parts = windows(protein.sequence)
            pieces += parts
            marks += np.split(bound[without_his_tag(protein.sequence)], np.cumsum([len(p) for p in parts])[:-1])
            families += [corpus.families()[digest(protein.sequence)]] * len(parts)
    with ThreadPoolExecutor(2) as pool:
        data = list(zip(pool.map(lambda piece: encoder.states(piece)[-2:], pieces), marks, strict=True))

    # The neighbour regression learns from scores that the network gave to families it had not seen.
    held_out: dict[int, np.ndarray] = {}
    for train, test in GroupKFold(3).split(pieces, groups=families):
        scorer = _fit_networks([data[i] for i in train], 1)
        held_out |= {i: context(scorer.own_scores(data[i][0])) for i in test}
    x, y = np.concatenate([held_out[i] for i in range(len(data))]), np.concatenate(marks)
    smoother = LogisticRegression(max_iter=500).fit(x, y)
    print(checkpoint.name, len(data), "windows; cross-validated AUC", roc_auc_score(y, smoother.decision_function(x)))

    final = replace(_fit_networks(data, NETWORKS), context_weights=smoother.coef_[0], context_bias=smoother.intercept_)
    (ASSETS / "sites").mkdir(parents=True, exist_ok=True)
    arrays = {name: values.astype(np.float32) for name, values in asdict(final).items()}
    np.savez_compressed(ASSETS / "sites" / f"{checkpoint.name}.npz", allow_pickle=False, **arrays)


def _fit_networks(data: list[Window], count: int) -> SiteScorer:
    """The mean of `count` networks, as one wide one. Each is the average of its weights over training."""
    x, y = np.concatenate([np.hstack(states) for states, _ in data]), np.concatenate([marks for _, marks in data])
    mean, sd = x.mean(axis=0), x.std(axis=0)
    x -= mean
    x /= sd
    averages = []
    for seed in range(count):
        network = MLPClassifier((HIDDEN,), alpha=1.0, batch_size=512, random_state=seed)
        order, snapshots = np.random.default_rng(seed), []
        for _ in range(EPOCHS):
            for rows in np.array_split(order.permutation(len(y)), 8):
                network.partial_fit(x[rows], y[rows], classes=[0, 1])
                snapshots.append([part.copy() for part in network.coefs_ + network.intercepts_])
        averages.append([np.mean(parts, axis=0) for parts in zip(*snapshots[4:], strict=True)])
    first, second, first_bias, second_bias = zip(*averages, strict=True)
    weights = np.hstack(first) / sd[:, None]
    return SiteScorer(
        weights.reshape(2, -1, weights.shape[1]),
        np.concatenate(first_bias) - mean @ weights,
        np.concatenate(second)[:, 0] / count,
        np.mean(second_bias, axis=0),
        np.empty(0),
        np.empty(0),
    )
