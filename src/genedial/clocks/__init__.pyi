from .estimator import Clock as Clock
from .methods import METHODS as METHODS
from .methods import make_clock as make_clock
from .methods import train as train
from .model import Model as Model
from .model_file import load_model as load_model
from .model_file import save_model as save_model
from .prediction import Prediction as Prediction
from .prediction import predict as predict
from .chronotype import chronotypes as chronotypes
from .dial import Dial as Dial
from .plsr import DifferentialPlsr as DifferentialPlsr, Plsr as Plsr
from .timemachine import TimeMachine as TimeMachine
from .timesignature import TimeSignature as TimeSignature
from .timetable import Timetable as Timetable
from .timeteller import TimeTeller as TimeTeller
from .zeitzeiger import ZeitZeiger as ZeitZeiger
