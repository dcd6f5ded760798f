"""The group elastic net that TimeSignature and TimeMachine fit. Only fitting imports numba."""

from genedial.clocks.elastic_net.estimator import Alpha, ElasticNetClock

__all__ = ["Alpha", "ElasticNetClock"]
