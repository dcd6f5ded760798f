from .data import Dataset as Dataset
from .data import as_dataset as as_dataset
from .errors import InputError as InputError
from .io import read as read

__version__: str
from .clocks import load_model as load_model
from .clocks import predict as predict
from .clocks import save_model as save_model
from .clocks import train as train
from .data import combine as combine
