"""A package that is also its main function, as in ``genedial.align(data)``."""

import sys
from inspect import Signature, signature
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    _job: str

    @property
    def __wrapped__(self) -> Any:
        return getattr(self, self._job)

    @property
    def __signature__(self) -> Signature:
        return signature(self.__wrapped__)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


def make_callable(package: str, job: str | None = None) -> None:
    """Let a call of this package go to its function ``job``; by default, that of its own name."""
    module = sys.modules[package]
    module.__class__ = _CallablePackage
    vars(module)["_job"] = job or package.rpartition(".")[2]
