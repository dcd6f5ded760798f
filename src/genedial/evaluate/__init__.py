"""Held-out validation of phase methods, and its metrics."""

from genedial.callable_package import make_callable
from genedial.evaluate.metrics import Accuracy, accuracy
from genedial.evaluate.result import Evaluation
from genedial.evaluate.validation import evaluate

__all__ = ["Accuracy", "Evaluation", "accuracy", "evaluate"]
make_callable(__name__)
