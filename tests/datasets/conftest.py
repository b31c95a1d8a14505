import openpyxl
import pytest

import vharmony as vh


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes text, bytes or a list of lines to a file, and returns its path."""

    def write_content(content, name="words.txt"):
        content = "\n".join(content) + "\n" if isinstance(content, list) else content
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture
def read_content(write_file):
    """Return a function that writes its content to a file, and reads that with `vh.read`."""
    return lambda content, **options: vh.read(write_file(content), **options)


@pytest.fixture
def get_error_message(read_content):
    """Return a function that gives the message of the InputError that reading its content raises."""

    def read_invalid_content(content, **options):
        with pytest.raises(vh.InputError) as exception_info:
            read_content(content, **options)
        return str(exception_info.value)

    return read_invalid_content


@pytest.fixture
def write_workbook(tmp_path):
    """Return a function that writes its keyword arguments as the sheets of an xlsx file."""

    def write_sheets(hidden=(), **sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write_sheets
