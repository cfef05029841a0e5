"""A program that reads a workbook from standard input, and prints its cells' text as JSON.

It runs in a process of its own, because calamine allocates a sheet's whole extent at once and
aborts if that fails: two cells far apart can take gigabytes. It imports no other module of
citewalk, so that it starts quickly.
"""

import contextlib
import io
import json
import sys

TOO_LARGE, ENCRYPTED, DAMAGED, TOO_MANY_ROWS = 3, 4, 5, 6
"""Exit codes."""


def main(
    most_cells: int, most_rows: int, most_characters: int, most_bytes: int, most_seconds: int
) -> int:
    """Prints each sheet's name, whether it is visible, and the number and cells of filled rows.

    It says "ready" first. Of a hidden sheet, it prints only the first such row.
    """
    import python_calamine as calamine

    _limit_resources(most_bytes, most_seconds)
    print("ready", flush=True)
    sheets = []
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for index, about in enumerate(workbook.sheets_metadata):
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet, rows = workbook.get_sheet_by_index(index), []
            if (most_cells := most_cells - sheet.height * sheet.width) < 0:
                return TOO_LARGE
            is_visible = about.visible == calamine.SheetVisibleEnum.Visible
            for number, values in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
                cells = [_text(value) for value in values]
                if (most_characters := most_characters - sum(map(len, cells))) < 0:
                    return TOO_LARGE
                if any(cells):
                    rows.append((number, cells))
                    if not is_visible:
                        break
                    if (most_rows := most_rows - 1) < 0:
                        return TOO_MANY_ROWS
            sheets.append((about.name, is_visible, rows))
    except MemoryError:
        return TOO_LARGE
    except calamine.PasswordError:
        return ENCRYPTED
    except calamine.CalamineError as error:
        return TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    sys.stdout.write(json.dumps(sheets))
    return 0


def _limit_resources(most_bytes: int, most_seconds: int) -> None:
    # Windows has no such limits, and macOS may refuse the one on memory.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def _text(value: object) -> str:
    """Every number is stored as a float, so the year 2001 comes as 2001.0."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text.replace("\xa0", " ").strip()


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
