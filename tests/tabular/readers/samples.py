from harness.tabular.options import TableOptions
from harness.tabular.readers.files import read_file


def write_and_read_file(path, content=None, preserve_records=False, **flags):
    """Write `content` to `path` unless it is None. Return the frame and the joined diagnostics."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    diagnostics = []
    options = TableOptions("y", **flags)
    frame = read_file(path, options, diagnostics, preserve_records=preserve_records)
    return frame, " ".join(diagnostic.text for diagnostic in diagnostics)
