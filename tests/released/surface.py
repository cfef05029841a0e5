"""The names that programs and other services rely on, as nested dicts that may only grow."""

import inspect
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec

import citewalk


def python_api():
    """Each export's fields, or the parameters of it and of its methods, with their positions."""

    def parameters(function):
        listed = enumerate(inspect.signature(function).parameters.values())
        return {
            it.name: place if it.kind is it.POSITIONAL_OR_KEYWORD else None
            for place, it in listed
            if it.kind is not it.VAR_KEYWORD
        }

    def described(value):
        if inspect.isfunction(value):
            return parameters(value)
        if issubclass(value, msgspec.Struct):
            return dict.fromkeys(value.__struct_fields__)
        methods = inspect.getmembers(value, inspect.isfunction)
        return {name: parameters(it) for name, it in methods if not name.startswith("_")}

    client = citewalk.connect("127.0.0.1:1")  # It connects only on first use.
    kinds = {"client": type(client), "client.jobs": type(client.jobs)}
    exports = {name: getattr(citewalk, name) for name in citewalk.__all__}
    return {name: described(value) for name, value in (exports | kinds).items()}


def command_line(*command):
    """Each command's flags and subcommands, from its help."""
    arguments = [sys.executable, "-m", "citewalk", *command, "--help"]
    text = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    options, _, commands = text.partition("\nCommands:\n")
    flags = re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", options, re.MULTILINE)
    names = re.findall(r"^  (\S+)", commands, re.MULTILINE)
    with ThreadPoolExecutor(2) as pool:
        below = pool.map(lambda name: command_line(*command, name), names)
        return dict.fromkeys(flags) | dict(zip(names, below, strict=True))
