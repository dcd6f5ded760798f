from .data import Dataset as Dataset
from .data import as_dataset as as_dataset
from .errors import InputError as InputError
from .io import read as read

__version__: str
