"""Turns the problems found in reading bibliographies into notices that name their files."""

from collections.abc import Iterable

from citewalk.core.entry import Bibliography

PROBLEMS_SHOWN = 20


def problem_notices(bibliographies: Iterable[Bibliography]) -> list[str]:
    notices = [
        _with_file_name(it.name, problem) for it in bibliographies for problem in it.problems
    ]
    if len(notices) > PROBLEMS_SHOWN:
        notices[PROBLEMS_SHOWN:] = [f"And {len(notices) - PROBLEMS_SHOWN:,} more such problems."]
    return notices


def _with_file_name(file: str, problem: str) -> str:
    sentence = problem.removesuffix(".") + "."
    if problem.startswith("line "):
        return f"{file} {sentence}".lstrip()
    return sentence if file in problem else f"{file}: {sentence}"
