from . import align as align
from . import circular as circular
from . import clocks as clocks
from . import evaluate as evaluate
from . import genes as genes
from . import health as health
from . import io as io
from . import plot as plot
from . import rhythm as rhythm
from . import simulate as simulate
from . import survival as survival
from .cli.running import progress_bars as progress_bars
from .clocks import load_model as load_model
from .clocks import predict as predict
from .clocks import save_model as save_model
from .clocks import train as train
from .data import Dataset as Dataset
from .data import as_dataset as as_dataset
from .data import combine as combine
from .errors import InputError as InputError
from .health import check as check
from .io import read as read
from .report import write_report as write_report
from .rhythm import rhythms as rhythms

__version__: str
