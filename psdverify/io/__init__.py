"""Reading inputs and weights, and writing Gram matrices."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "gram_files": ["write_gram"],
        "graphs": ["read_graphs"],
        "matrices": ["read_matrix"],
        "sequences": ["read_fasta", "read_sequences"],
        "trees": ["read_trees"],
        "weights": ["read_weights", "write_weights"],
    },
)
