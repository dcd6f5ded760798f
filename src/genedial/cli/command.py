"""A command takes its options from its job, so that each name, default and help is written once."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from inspect import Parameter, Signature, getdoc, signature
from typing import Any, get_args, get_origin

from genedial.cli.inputs import commas
from genedial.cli.running import Running
from genedial.cli.values import Commas, numbers

_HEADING = "Parameters\n----------\n"
_RUNNING = Parameter("running", Parameter.KEYWORD_ONLY, annotation=Running)


def command(job: Callable[..., Any]) -> Callable[[Any], Any]:
    """Pass a command, as ``**options``, each keyword of ``job`` that it does not declare.

    A list is typed as A,B,…, and ``rng`` and ``jobs`` come from ``Running``. The help is the job's
    docstring, but for the names in the command's own. A group of options needs no default.
    """
    keywords = signature(job).parameters

    def made(function: Callable[..., None]) -> Callable[..., None]:
        own = {n: p for n, p in signature(function).parameters.items() if p.kind != p.VAR_KEYWORD}
        groups = [p.annotation for p in own.values() if is_dataclass(p.annotation)]
        skipped = {"rng", "jobs", *(field.name for group in groups for field in fields(group))}
        taken = {n: p for n, p in keywords.items() if p.kind is p.KEYWORD_ONLY and n not in skipped}
        lists = {name: item for name, p in taken.items() if name not in own and (item := _item(p))}
        every = taken | {name: _as_text(taken[name]) for name in lists} | own
        every |= {"running": _RUNNING} if "jobs" in keywords else {}
        in_order = (_with_default(every[name]) for name in {**keywords, **every} if name in every)
        whole = Signature(sorted(in_order, key=lambda p: (p.kind, p.default is not p.empty)))

        def run(*arguments: Any, **given: Any) -> None:
            (bound := whole.bind(*arguments, **given)).apply_defaults()
            options = bound.kwargs
            running = options.pop("running", Running())
            how = {"rng": running.seed, "jobs": running.jobs} if "running" in every else {}
            options |= {name: value for name, value in how.items() if name in keywords}
            for name, item in lists.items():
                if (text := options.pop(name)) is not None:
                    options[name] = commas(text) if item is str else numbers(text, name, item)
            with running.context():
                function(*bound.args, **options)

        run.__name__, run.__doc__ = function.__name__, _HEADING + _help(job) + _help(function)
        run.__annotations__ = {name: p.annotation for name, p in whole.parameters.items()}
        vars(run)["__signature__"] = whole
        return run

    return made


def _item(keyword: Parameter) -> type | None:
    """The type of the items, if the keyword takes a list; ``str`` if they may be of several."""
    for kind in (keyword.annotation, *get_args(keyword.annotation)):
        if get_origin(kind) is Sequence:
            return get_args(kind)[0] if get_args(kind)[0] in (int, float) else str
    return None


def _as_text(keyword: Parameter) -> Parameter:
    default = keyword.empty if keyword.default is keyword.empty else None
    return keyword.replace(annotation=Commas, default=default)


def _with_default(option: Parameter) -> Parameter:
    group: Any = option.annotation
    return option.replace(default=group()) if is_dataclass(option.annotation) else option


def _help(function: Callable[..., Any]) -> str:
    """The entries of a docstring's Parameters."""
    return (getdoc(function) or "").partition(_HEADING)[2].partition("\n\n")[0] + "\n"
