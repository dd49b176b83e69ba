"""Figures quoted from Qian et al. (2021). Nothing here was computed by dbp."""

SOURCE = "Qian et al., BMC Bioinformatics 22:291 (2021), doi:10.1186/s12859-020-03875-x"

CKA, EQUAL = "six kernels, CKA", "six kernels, equal weights"
FOREST, NETWORK = "random forest", "neural network"

LEAVE_ONE_OUT: dict[str, dict[str, float]] = {
    "ge": {"mcc": 0.432, "sn at sp 0.5": 0.8857},
    "mcd": {"mcc": 0.417, "sn at sp 0.5": 0.8495},
    "nmbac": {"mcc": 0.424, "sn at sp 0.5": 0.8590},
    "pssm-ab": {"mcc": 0.547, "sn at sp 0.5": 0.9352},
    "pssm-dwt": {"mcc": 0.522, "sn at sp 0.5": 0.9523},
    "psepssm": {"mcc": 0.573, "sn at sp 0.5": 0.9657},
    EQUAL: {"mcc": 0.664, "sn at sp 0.5": 0.9847},
    CKA: {"acc": 0.8419, "mcc": 0.684, "sn": 0.8591, "sp": 0.8255, "auc": 0.914, "sn at sp 0.5": 0.9885},
}
FIVE_FOLD_ACC = {
    "ge": 0.6997,
    "mcd": 0.7021,
    "pssm-ab": 0.7654,
    "pssm-dwt": 0.7626,
    "psepssm": 0.7836,
    EQUAL: 0.828,
    CKA: 0.8301,
}
SECONDS = {
    "ge": 0.418,
    "mcd": 3.79,
    "nmbac": 0.627,
    "pssm-ab": 0.678,
    "pssm-dwt": 3.47,
    "psepssm": 3.7,
    EQUAL: 28.7,
    CKA: 68,
}
PDB186: dict[str, dict[str, float]] = {
    CKA: {"acc": 0.837, "mcc": 0.691, "sn": 0.936, "sp": 0.742},
    FOREST: {"mcc": 0.593},
    NETWORK: {"mcc": 0.520},
}
# MCC in PDB1075 leave-one-out and on PDB186, as the paper gives them for other methods.
OTHER_METHODS = {
    "PseDNA-Pro": (0.53, None),
    "iDNAPro-PseAAC": (0.53, None),
    "iDNA-Prot|dis": (0.54, None),
    "Local-DPP": (0.59, None),
    "MKSVM-HKA": (0.63, 0.648),
    "MSFBinder": (0.67, 0.616),
    "Adilina et al.": (None, 0.670),
    "FKRR-MVSF": (0.67, 0.676),
    "Qian et al.": (LEAVE_ONE_OUT[CKA]["mcc"], PDB186[CKA]["mcc"]),
}
