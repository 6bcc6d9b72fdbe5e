from .gram_files import write_gram
from .graphs import read_graphs
from .matrices import read_matrix
from .sequences import read_fasta, read_sequences
from .trees import read_trees
from .weights import read_weights, write_weights

__all__ = [
    "read_fasta",
    "read_graphs",
    "read_matrix",
    "read_sequences",
    "read_trees",
    "read_weights",
    "write_gram",
    "write_weights",
]
