"""The determinant of the paper's pair, with its threshold and the true one."""

from paper_figures import publish
from psdverify import plot

publish(plot.counterexample().figure, __file__)
