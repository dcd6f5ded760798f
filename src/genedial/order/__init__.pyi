from .analysis import order as order
from .result import Ordering as Ordering
